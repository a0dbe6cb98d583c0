## The field numbers of protos/playcall/v1, with one enum for each message. A test compares the two.

enum PlayRequest { ID = 1, OPEN = 2, STEP = 3, CLOSE = 4, GET_POLICY = 7 }
enum PlayResponse { ID = 1, OPEN = 2, STEP = 3, CLOSE = 4, ERROR = 6, DRAINING = 7, GET_POLICY = 9 }
enum CallError { REASON = 1, MESSAGE = 2, ROWS = 3 }
enum GetPolicyRequest { POLICY = 1 }
enum GetPolicyResponse { POLICY = 1, PARAMETERS = 3 }
enum OpenRequest { POLICY = 1, SAMPLE = 3, SNAPSHOTS = 5, SAMPLE_AS_SCORED = 6, KEYS = 7 }
enum OpenResponse { HANDLES = 1, POLICY = 2, MAX_MESSAGE_BYTES = 4 }
enum StepRequest {
	HANDLES = 1,
	OBSERVATIONS = 2,
	REWARDS = 3,
	STEP_NUMBERS = 5,
	OUTPUTS = 6,
	WANT_SNAPSHOTS = 7,
	REPLAY = 8,
	DEMONSTRATIONS = 10,
}
enum StepResponse { ACTIONS = 1, OUTPUTS = 2, VERSIONS = 3, SNAPSHOTS = 4, DIGEST_PREFIXES = 6, PARAMETERS = 7 }
enum CloseRequest { HANDLES = 1, REWARDS = 3, EPISODE_ENDS = 4, TRUNCATIONS = 5, STATISTICS = 6 }
enum Demonstrations { ROWS = 1, ACTIONS = 2 }
enum Truncations { ROWS = 1, FINAL_OBSERVATIONS = 2 }
enum Statistics { ROWS = 1, NAMES = 2, VALUES = 3 }
enum Snapshot { VERSION = 1, SEED = 2, STEP_NUMBER = 3, EPISODE_RETURN = 4, STATE = 5 }
enum Policy { NAME = 1, VERSION = 2, SPEC = 3 }
enum PolicySpec {
	FORMAT_VERSION = 1,
	OBSERVATIONS = 2,
	ACTIONS = 3,
	STATE = 4,
	OUTPUTS = 5,
	NOISE_SIZE = 6,
	ABOUT = 9,
	CRITIC_ONLY = 10,
}
enum Space { NAME = 1, DTYPE = 2, SHAPE = 3, LOW = 4, HIGH = 5, DISCRETE = 6, COUNT = 7 }
enum Tensor { NAME = 1, DTYPE = 2, SHAPE = 3, DATA = 4 }
enum MapEntry { KEY = 1, VALUE = 2 }
