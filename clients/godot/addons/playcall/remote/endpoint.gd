## One server's address, with all that is needed to be let in. No message here may quote a token.

const _PATTERN := r"(?i)^(wss?)://(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(?::([0-9]{1,5}))?(/[!-~]*)?$"

## What is wrong with the address or the options, or empty.
var fault := ""
## The address without its path, for messages.
var name: String
var url: String
var host: String
var port: int
var path: String
## Null for ws://.
var tls: TLSOptions

var _options: PlaycallOptions


func _init(address: String, options: PlaycallOptions) -> void:
	_options = options
	var parts := RegEx.create_from_string(_PATTERN).search(address)
	if parts == null or parts.get_string(3).to_int() > 65535:
		fault = 'an address has the form "ws://HOST:PORT" or "wss://HOST:PORT/PATH"'
		fault += ", with no user name or password" if "@" in address else ', not "%s"' % address
		return
	var scheme := parts.get_string(1).to_lower()
	if scheme == "wss":
		tls = TLSOptions.client(options.certificate_authority, options.server_name)
	host = parts.get_string(2).trim_prefix("[").trim_suffix("]")
	port = parts.get_string(3).to_int() if parts.get_string(3) else (443 if tls else 80)
	path = parts.get_string(4) if parts.get_string(4) else "/"
	name = "%s://%s:%d" % [scheme, parts.get_string(2), port]
	url = name + path
	fault = _token_fault()


## A token file is read again for each connection, so that it can be rotated.
func token() -> String:
	if not _options.token_file:
		return _options.token.strip_edges()
	var file := FileAccess.open(_options.token_file, FileAccess.READ)
	for line in (file.get_as_text() if file else "").split("\n"):
		if line.strip_edges() and not line.strip_edges().begins_with("#"):
			return line.strip_edges()
	return ""


func headers() -> PackedStringArray:
	return PackedStringArray(["Authorization: Bearer " + token()] if token() else [])


## A browser can set no header, so there the token goes in a subprotocol.
func subprotocols() -> PackedStringArray:
	var offered := PackedStringArray(["playcall.v1"])
	if token():
		var encoded := Marshalls.utf8_to_base64(token())
		offered.append("playcall.token." + encoded.replace("+", "-").replace("/", "_").rstrip("="))
	return offered


func _token_fault() -> String:
	if not (_options.token or _options.token_file):
		return ""
	if _options.token and _options.token_file:
		return "give `token` or `token_file`, not both"
	if _options.token_file and not token():
		return "the token file cannot be read, or holds no token"
	if not RegEx.create_from_string("^[ -~]+$").search(token()):
		return "a token is one line of printable ASCII"
	if tls or _options.allow_plaintext_token or _is_loopback():
		return ""
	return "the token would travel unencrypted to %s; use wss://, or set `allow_plaintext_token`" % name


# Only the address's text counts, since a name's records can change.
func _is_loopback() -> bool:
	var is_number := host.is_valid_ip_address()
	return host.to_lower().trim_suffix(".") == "localhost" or is_number and (host.begins_with("127.") or host == "::1")
