from pbp.game.viewpoints import Viewpoints


def test_a_shared_view_is_what_each_reader_would_be_shown_alone(new_game):
    game = new_game(players=("Ann", "Bob", "Cy", "Di"))
    played = [
        game.post("Ann", "I look. [[1d6]] [[secret 1d8]] [[whisper Bob: the key]]"),
        game.attempt("Cy", "I wait. [[award Nobody dice 1]]"),
        game.qm("Dawn. [[blind 1d6]] [[whisper Di: a dream]]"),
    ]
    with game.campaign.read() as tx:
        for post in (tx.ledger.post(each.post.id) for each in played):
            views = Viewpoints(post)
            for reader in tx.table().members():
                for thread in post.threads:
                    alone = post.seen_by(reader).in_threads(thread.__eq__)
                    assert views.seen_in(thread, reader) == alone
