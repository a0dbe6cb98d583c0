from playcall.formats.members import join, nest, pick


def test_names_lead_into_a_nested_value_and_rebuild_it():
    nested = {"map": 1, "arms": ({"angle": 2}, 3)}
    members = {name: pick(nested, name) for name in ("arms.1", "map", "arms.0.angle")}
    assert members == {"map": 1, "arms.0.angle": 2, "arms.1": 3}
    assert nest(members) == nested


def test_tuple_positions_sort_as_numbers():
    assert nest({str(position): position for position in reversed(range(12))}) == tuple(range(12))


def test_a_bare_value_has_the_empty_name():
    assert (pick(5, ""), nest({"": 5})) == (5, 5)
    assert (join("action", ""), join("", "x"), join("action", "x")) == ("action", "x", "action.x")
