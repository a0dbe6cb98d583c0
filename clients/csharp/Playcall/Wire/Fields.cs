#nullable enable

// The field numbers of the messages in protos/playcall/v1, which explain them.
namespace Playcall.Wire.Fields
{
    internal static class PlayRequestField
    {
        public const int Id = 1, Open = 2, Step = 3, Close = 4, ListPolicies = 6, GetPolicy = 7;
    }

    internal static class PlayResponseField
    {
        public const int Id = 1, Error = 6, Draining = 7, GetPolicy = 9;
    }

    internal static class CallErrorField
    {
        public const int Reason = 1, Message = 2, Rows = 3;
    }

    internal static class ListPoliciesResponseField
    {
        public const int Policies = 1;
    }

    internal static class GetPolicyRequestField
    {
        public const int Policy = 1;
    }

    internal static class GetPolicyResponseField
    {
        public const int Policy = 1, Parameters = 3;
    }

    internal static class OpenRequestField
    {
        public const int Policy = 1, Sample = 3, Snapshots = 5, SampleAsScored = 6, Keys = 7;
    }

    internal static class OpenResponseField
    {
        public const int Handles = 1, Policy = 2, MaxMessageBytes = 4;
    }

    internal static class StepRequestField
    {
        public const int Handles = 1, Observations = 2, Rewards = 3, StepNumbers = 5, Outputs = 6;
        public const int WantSnapshots = 7, Replay = 8, Demonstrations = 10;
    }

    internal static class StepResponseField
    {
        public const int Actions = 1, Outputs = 2, Versions = 3, Snapshots = 4, DigestPrefixes = 6, Parameters = 7;
    }

    internal static class CloseRequestField
    {
        public const int Handles = 1, Rewards = 3, EpisodeEnds = 4, Truncations = 5, Statistics = 6;
    }

    internal static class TruncationsField
    {
        public const int Rows = 1, FinalObservations = 2;
    }

    internal static class DemonstrationsField
    {
        public const int Rows = 1, Actions = 2;
    }

    internal static class StatisticsField
    {
        public const int Rows = 1, Names = 2, Values = 3;
    }

    internal static class SnapshotField
    {
        public const int Version = 1, Seed = 2, StepNumber = 3, EpisodeReturn = 4, State = 5;
    }

    internal static class TensorField
    {
        public const int Name = 1, Dtype = 2, Shape = 3, Data = 4;
    }

    internal static class PolicyField
    {
        public const int Name = 1, Version = 2, Spec = 3;
    }

    internal static class PolicySpecField
    {
        public const int FormatVersion = 1, Observations = 2, Actions = 3, State = 4, Outputs = 5;
        public const int NoiseSize = 6, UsesReward = 7, About = 9, CriticOnly = 10;
    }

    internal static class SpaceField
    {
        public const int Name = 1, Dtype = 2, Shape = 3, Low = 4, High = 5, Discrete = 6, Count = 7;
    }

    internal static class MapEntryField
    {
        public const int Key = 1, Value = 2;
    }
}
