## Finds out why a WebSocket did not open, which WebSocketPeer does not tell, by repeating its handshake over HTTP.

const Endpoint := preload("endpoint.gd")
const Reason := PlaycallError.Reason

const _UPGRADE: PackedStringArray = [
	"Connection: Upgrade",
	"Upgrade: websocket",
	"Sec-WebSocket-Version: 13",
	"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
]

var _endpoint: Endpoint
var _http := HTTPClient.new()
var _has_asked := false


func _init(endpoint: Endpoint) -> void:
	_endpoint = endpoint
	_http.connect_to_host(endpoint.host, endpoint.port, endpoint.tls)


## Returns null until the cause is known.
func poll() -> PlaycallError:
	_http.poll()
	if _http.has_response():
		return _explain(_http.get_response_code())
	var cause := "it does not speak WebSocket; use the port of --websocket-listen, and wss:// if it has TLS"
	if _endpoint.tls:
		# In TLS 1.3, a server judges the client's certificate after the client's handshake has ended.
		cause = "it hung up after the TLS handshake, and may want a client's certificate, which Godot cannot give"
	match _http.get_status():
		HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING:
			return null
		HTTPClient.STATUS_CONNECTED when not _has_asked:
			_has_asked = true
			_http.request(HTTPClient.METHOD_GET, _endpoint.path, _UPGRADE + _endpoint.headers())
			return null
		HTTPClient.STATUS_CANT_RESOLVE:
			cause = "the name does not resolve"
		HTTPClient.STATUS_CANT_CONNECT, HTTPClient.STATUS_DISCONNECTED when not _has_asked:
			cause = "nothing listens there; start `playcall-server` or `trainer train` with --websocket-listen"
		HTTPClient.STATUS_TLS_HANDSHAKE_ERROR:
			cause = "the TLS handshake failed; its certificate may have expired, be for another name or not be trusted"
			return PlaycallError.new(Reason.UNAUTHENTICATED, cause)
	return PlaycallError.new(Reason.UNAVAILABLE, cause)


func _explain(status: int) -> PlaycallError:
	if status == HTTPClient.RESPONSE_UNAUTHORIZED:
		var cause := "it refused the token" if _endpoint.token() else "it needs a token"
		return PlaycallError.new(Reason.UNAUTHENTICATED, cause)
	return PlaycallError.new(Reason.UNAVAILABLE, "it answered the WebSocket handshake with HTTP %d" % status)
