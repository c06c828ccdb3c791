"""One test for each (setting, dataset, model). The plugin builds the report from their results."""


def test_triple(triple, runner):
    cell = runner.replay(triple)  # Fails, naming the item, unless every item has a reply.

    drift = runner.drift(cell)
    assert not drift, "\n".join(drift)
