class_name PlaycallDecision
extends RefCounted
## A policy's answer to one step of one agent.

## An int or a float for a single number, a flat packed array for several, or a Dictionary of those by member name.
var action: Variant
## The extra outputs that the step asked for, in the same forms.
var outputs: Dictionary[String, Variant] = {}
## The version of the policy that answered.
var version := 1
