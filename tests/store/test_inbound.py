from pbp.store.inbox import RawDelivery


def test_the_same_bytes_are_stored_once_within_a_batch_and_across_two(game):
    def add(*raws):
        with game.campaign.write() as tx:
            return tx.inbox.add([RawDelivery(raw, 1, game.now) for raw in raws], game.now)

    assert add(b"a", b"b", b"a") == [1, 2, None]
    assert add(b"b", b"c") == [None, 3]
    assert add(b"c") == [None]
    with game.campaign.read() as tx:
        assert tx.inbox.raw([1, 2, 3]) == {1: b"a", 2: b"b", 3: b"c"}
