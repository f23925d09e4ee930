"""What people who have not read the help type for the commands that every game has.

A wording belongs here only if it has one meaning, or if its other meanings would reach more
readers. The first that fits is used.
"""

from pbp.game.wordings import Phrasebook, Wording

_QM = r"(the)? ([qgd]m|(quest|game|dungeon)[\s-]?master|referee)"
_QUIETLY = r"(privately|secretly|only|in (private|secret))?"
_POST = (
    r"(my|the|that|this|it)? (last|latest|previous)? (post|message|e?mail|reply|one)?"
    r" (number)? (?P<n>#?\d+)?"
)
_CORRECT = "correct fix amend revise change replace update"
_MAIL = r"(e-?mails?|mails?|messages?|delivery|notifications?|updates?|frequency|posts?)"
_SETTING = rf"((me|my|to|the|an?|on|only|just|mode|please|send|get|{_MAIL}) )*"
_DAILY = rf"(digests?|daily|nightly|summary|fewer|less|(once|one|1) {_MAIL}? (a|per|each) day)"
_AT_ONCE = r"(each|every|all|instant|immediate(ly)?|individual|normal|(no )?digests? off|no digest)"
_SETS_MAIL = "delivery mail email emails notifications set switch change get send receive subscribe"
_DICE = r"(?P<roll>\d*d[\d%f].*?)"
_NAME_IS = r"(?P<name>[^\s=]+)(\s?=\s?|\s(as\s|is\s)?)"
_SIDED = r"d(?P<sides>\d+)s?"
_SLOT = r"(?P<slot>goal|comrade|world)"
_CREED = "conviction vow oath creed principle"
_REWARD = (
    r"((an?|my|the|for|on|glory|xp|experience|reward|belief|vow|conviction|dice|points?|and) )*"
)
_GAME = r"(from)? (the|this)? (game|campaign|list|table) (for good|forever|permanently)?"
_SHOW = "show list view see get"
_ALL = r"(me)? (the|my|our|all)?"
_TIME_OFF = "holiday vacation absent afk unavailable offline"
_ABSENT = (
    r"((i'?m|i’m|i am)? (late|away|absent|slow)|i miss (an?|my|the) (turn|deadline)"
    r"|i do\s?n\W?o?t (reply|post|answer) (in time)?)"
)

_WORDINGS = [
    # Posts
    ("delete unpost retract unsend", f"(?!#){_POST}", "retract {n}"),
    ("remove erase cancel withdraw undo scrap", f"(?=.*(post|message)){_POST}", "retract {n}"),
    ("take", f"back {_POST}", "retract {n}"),
    ("take", "(that|it) back", "retract"),
    ("edit", f"{_POST} (to|to read|to say|with)?", "edit {n}"),
    (_CORRECT, rf"(?=.*(post|message)){_POST} (to|to read|to say|with)?", "edit {n}"),
    # Talk
    ("tell ask message msg pm to for w whisper", f"(to)? {_QM} {_QUIETLY}", "whisper qm"),
    ("qm gm dm", _QUIETLY, "whisper qm"),
    ("whisper w", rf"(to)? {_QM}\s(?!(and|only)\b|&)(?P<words>\S+\s.+)", "whisper qm: {words}"),
    ("private secret question note", f"(message|note|question)? (to|for) {_QM}", "whisper qm"),
    ("pm dm msg message", r"(to)? (?P<who>.+)", "whisper {who}"),
    ("private", r"(message|note)? to (?P<who>.+)", "whisper {who}"),
    ("tell whisper", r"(?P<who>.+?) (privately|secretly|only|in private)", "whisper {who}"),
    ("tell", r"(?!(me|us|all|everyone)\b)(?P<who>\S+)", "whisper {who}"),
    ("say", r"[\"“](?P<words>.+)[\"”]", "say: {words}"),
    ("out", "of character", "ooc"),
    ("ooc", r"(to)? (all|everyone|(the)? (group|table|party))", "ooc"),
    # Dice
    ("secretly privately", r"(?P<roll>(roll|check|test|save)\s.+)", "secret {roll}"),
    ("roll", "(a)? percentile (die|dice)?", "roll d100"),
    ("roll", rf"(an?|one) {_SIDED}", "roll 1d{sides}"),
    ("roll", rf"two {_SIDED}", "roll 2d{sides}"),
    ("roll", rf"three {_SIDED}", "roll 3d{sides}"),
    ("saving", r"throw (?P<kind>.*)", "save {kind}"),
    ("flip toss coin", "(a)? (coin|flip|toss)", "roll 1d2 # 1 is heads and 2 is tails"),
    # Notes
    ("note notes memo reminder", r"(to|for)? (self|myself|me)", "note"),
    ("note", r"(to|for) (self|myself),? -? (?P<words>.+)", "note: {words}"),
    ("add make new private personal my keep", r"(a)? (private|personal)? note", "note"),
    ("jot memo reminder journal diary remember", "(down)?", "note"),
    (f"{_SHOW} read", f"{_ALL} notes", "notes"),
    # Looking things up
    ("who whos", r"(is|are)? (else)? (is)? (here|playing|we|with me)?", "party"),
    ("who whos", r"(else)? (is)? in (the|my|our|this)? (party|group|game)", "party"),
    ("players characters heroes roster group members team", "(list)?", "party"),
    ("party", "list|members|status", "party"),
    (_SHOW, f"{_ALL} (players|characters|heroes|roster|group|members|party members)", "party"),
    ("history log summary catchup recent story", "(so far|posts)?", "recap"),
    (f"last latest recent previous {_SHOW}", r"(the)? (last|recent)? (few)? posts", "recap"),
    (f"last recap history {_SHOW}", r"(the)? (last)? (?P<n>\d+) posts", "recap {n}"),
    ("recap", r"(the)? (story|scene)? (so far)?", "recap"),
    ("setting about background intro introduction", "((this|the) game)?", "premise"),
    ("where", "(am i|are we)", "recap"),
    ("find lookup", r"(?P<words>.+)", "search {words}"),
    ("lore", r"(about|on|of) (?P<name>.+)", "lore {name}"),
    ("lore notebook", r"add (?P<name>.+)", "lore {name}"),
    ("npc", r"add (?P<name>.+)", "npc {name}"),
    ("add new", r"(?P<page>lore|npc|condition) (?P<name>.*)", "{page} {name}"),
    ("remove clear end", r"(the|my)? condition (?P<name>.+)", "condition remove {name}"),
    ("what", r"do (i|we) know (about|of) (?P<name>.+)", "lore {name}"),
    ("tell", r"me about (?P<name>.+)", "lore {name}"),
    (
        _SHOW,
        f"{_ALL} (?P<what>notebook|lore|npcs|clocks|conditions|loot|macros|orders|tables)",
        "{what}",
    ),
    ("party group", "loot|treasure|inventory|stash", "loot"),
    ("votes results poll standings", "(so far)?", "tally"),
    ("vote ballot", "count|results?|status|tally", "tally"),
    (_SHOW, f"{_ALL} (votes|results|ballot|poll)", "tally"),
    ("what whats", "(is)? (the)? (day|date) (is it)?", "date"),
    ("fight combat battle", "status|state|summary", "round"),
    ("deadline due pending waiting", "", "status"),
    ("when whens", "(is)? (the|my)? (next)? deadline", "status"),
    ("help", "me|please", "help"),
    ("help", "(me)? (to)? (make|create|build) (an?|my)? (character|hero)", "help create"),
    ("help", "(with)? (combat|fights|fighting)", "help attack"),
    ("help", r"(with|on|about|for) (?P<topic>.+)", "help {topic}"),
    ("how", r"(do i|to|can i) (?!play$)(?P<topic>.+)", "help {topic}"),
    (_SHOW, f"{_ALL} commands", "help"),
    # The character
    ("description appearance looks", "", "describe"),
    ("describe set change my", "(my)? (appearance|description) (to)?", "describe"),
    ("describe", "me|myself|self|(my)? (character|hero)", "describe"),
    ("new set change update add my", f"(my)? (belief)? {_SLOT} (belief)? (to)?", "belief {slot}"),
    (_CREED, rf"{_SLOT}? (about .+)?", "belief {slot}"),
    ("new set add my", f"(an?|my)? (belief|{_CREED.replace(' ', '|')})", "belief"),
    ("belief", "about .+", "belief"),
    ("worldview outlook philosophy", "", "belief world"),
    (
        "claim",
        rf"{_REWARD}{_SLOT} {_REWARD}(as|is)? (done|completed?|achieved|accomplished)",
        "claim {slot} fulfilled",
    ),
    (
        "claim request",
        rf"{_REWARD}{_SLOT}? {_REWARD}(as)? (?P<event>fulfilled|upheld|changed|abandoned)?",
        "claim {slot} {event}",
    ),
    (
        "claim",
        rf"{_REWARD}{_SLOT} (?P<event>fulfilled|upheld|changed|abandoned)?,? -?"
        r" (?P<why>(i|we|he|she|because|by|for)\s.+)",
        "claim {slot} {event}: {why}",
    ),
    ("fulfil fulfill fulfilled complete", f"(my)? {_SLOT} (belief)?", "claim {slot} fulfilled"),
    ("abandon", f"(my)? {_SLOT} (belief)?", "claim {slot} abandoned"),
    (
        "add put",
        r"(?P<things>.+) (to|in|on) (my)? (inventory|inv|sheet|gear|pack|bag|items)",
        "take {things}",
    ),
    ("inventory inv gear", r"(add|\+) (?P<things>.+)", "take {things}"),
    ("add", r"item (?P<things>.+)", "take {things}"),
    ("grab pickup", r"(?P<things>.+)", "take {things}"),
    (
        "remove delete drop",
        r"(?P<things>.+) from (my)? (inventory|inv|sheet|gear|pack|bag|items)",
        "drop {things}",
    ),
    ("inventory inv gear", r"(remove|drop) (?P<things>.+)", "drop {things}"),
    ("throw toss", r"away (?P<things>.+)", "drop {things}"),
    ("hand lend loan", r"((over|back)\s)?(?P<what>.+)", "give {what}"),
    ("give", r"back\s(?P<what>.+)", "give {what}"),
    ("suffer", r"(?P<harm>.+)", "take {harm}"),
    ("purchase", r"(?P<things>.+)", "buy {things}"),
    ("add put", r"(?P<things>.+) (to|in) (the|our)? (party)? loot", "loot {things}"),
    ("take", r"(?P<things>.+) from (the|our)? (party)? loot", "loot take {things}"),
    ("spend pay use", r"(?P<things>.+) from (the|our)? (party)? loot", "loot spend {things}"),
    ("improve practise practice", r"(my)? (skill)? (?P<skill>.+)", "train {skill}"),
    ("spend use", r"(my|\d+)? (xp|experience) (on|for) (?P<skill>.+)", "train {skill}"),
    ("price cost", r"(list|(of|for) .+)?", "prices"),
    ("how", r"much (is|are|does|for) (an?|the) .+", "prices"),
    (_SHOW, f"{_ALL} (shop|price list)", "prices"),
    ("change set", r"my name( to (?P<name>.+))?", "rename {name}"),
    ("retire", "(my)? (character|hero)", "retire"),
    # Votes
    ("vote", r"(the)? same as (?P<voter>\S+)", "vote with {voter}"),
    ("change switch", r"(my)? vote (to)? (?P<option>.*)", "vote {option}"),
    ("abstain", "", "vote: Abstain"),
    ("rejoin", "(the fight)?", "join"),
    ("revote", r"(?P<option>.*)", "vote {option}"),
    # Saved rolls
    ("macro alias shortcut define", rf"{_NAME_IS}{_DICE}", "macro {name}: {roll}"),
    ("macro", r"(?P<name>\S+) =? (?P<roll>(check|test|roll)\s.+)", "macro {name}: {roll}"),
    ("macro alias store remember", rf"{_DICE} as (?P<name>\S+)", "macro {name}: {roll}"),
    ("add create new define make set", r"(a)? macro (?P<name>\S+)", "macro {name}"),
    ("alias shortcut", r"(?P<name>\S+)", "macro {name}"),
    ("delete remove forget", r"(the|my)? macro (?P<name>\S+)", "macro {name} forget"),
    ("macro", r"(delete|remove) (?P<name>\S+)", "macro {name} forget"),
    # Being away
    ("away", "(this|for the|over the) weekend", "away until monday"),
    (_TIME_OFF, r"(?P<when>.*)", "away {when}"),
    ("on im", r"(on)? (away|holiday|vacation) (?P<when>.*)", "away {when}"),
    ("away", r"(on)? (holiday|vacation) (?P<when>.*)", "away {when}"),
    ("pause", r"(me)? (for)? (?P<when>(until |an? |\d).+)", "away {when}"),
    ("back", r"(on|in) (?P<when>.+)", "away {when}"),
    ("im", "back", "back"),
    ("i", "am back", "back"),
    ("cancel end not", "(my)? (away|holiday|vacation|absence)", "back"),
    ("away", "off|cancel|over|end", "back"),
    ("default fallback autopilot", "(action|order|orders)?", "order"),
    ("if when", _ABSENT, "order"),
    ("if when", rf"{_ABSENT}, (?P<words>.+)", "order: {words}"),
    ("set standing", "(my)? (standing|default)? (orders?|action)", "order"),
    ("cancel clear remove delete", "(my)? (standing)? orders?", "order cancel"),
    ("order", r"(?!(cancel|clear|none|as)\b)(?P<words>\S+\s.+)", "order: {words}"),
    ("cancel withdraw", "my (early)? (attack|turn|action)|attack", "withdraw"),
    # Mail
    ("digest digests", "off|no|stop", "delivery each"),
    ("no stop cancel", "(the)? digests?", "delivery each"),
    (_SETS_MAIL, f"{_SETTING}{_AT_ONCE} {_SETTING}", "delivery each"),
    (f"{_SETS_MAIL} only just", f"{_SETTING}({_DAILY} {_SETTING})+", "delivery digest"),
    ("digest digests daily nightly", f"{_SETTING}({_DAILY} {_SETTING})*", "delivery digest"),
    ("fewer less one", f"{_MAIL} ((a|per) day)?", "delivery digest"),
    ("i", r"live in (?P<zone>.+)", "timezone {zone}"),
    ("tz", r"(?P<zone>.+)", "timezone {zone}"),
    ("set change my", r"(my)? (time\s?zone|tz) (to|is)? (?P<zone>.*)", "timezone {zone}"),
    ("timezone", r"(to|is) (?P<zone>.+)", "timezone {zone}"),
    ("leave quit exit unsubscribe", f"(me)? {_GAME}", "leave"),
    ("stop", "playing (for good)?", "leave"),
    ("quit unsubscribe", "(me)? (please)?", "leave"),
]

PHRASEBOOK = Phrasebook(Wording(*each) for each in _WORDINGS)
