class_name PlaycallOptions
extends Resource
## How a client reaches its servers.

## A file whose first line, comments aside, is the token.
@export_global_file var token_file := ""
## Send the token over ws:// to another machine, where anyone on the way can read it.
@export var allow_plaintext_token := false
## The authorities that may sign a wss:// server's certificate. By default, the public ones.
@export var certificate_authority: X509Certificate
## The name in the server's certificate, if that is not the host in its address.
@export var server_name := ""
## A replica that owes a reply and is silent for this long is given up.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var hang_timeout := 5.0
## A step fails if no replica has taken it after this long.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var failover_timeout := 20.0

## It is not exported, so that it is never saved in a scene.
var token := ""
