import pytest

from pbp.email.protocol.routing import canonical


@pytest.mark.parametrize(
    ("address", "spelling"),
    [
        ("Ann.Lee+fens@GoogleMail.com", "annlee@gmail.com"),
        ("a.n.n.lee@gmail.com", "annlee@gmail.com"),
        ("Ann.Lee+fens@example.org", "ann.lee+fens@example.org"),
        ("ann.lee@notgmail.com", "ann.lee@notgmail.com"),
    ],
)
def test_only_gmails_addresses_are_folded(address, spelling):
    assert canonical(address) == spelling
