"""The signature or "Sent from my phone" that a mail program adds below the author's words."""

import re
from typing import NamedTuple

from pbp.email.protocol.text.brackets import leaves_open

# Anything longer is more likely a story that goes on after a scene break.
LONGEST_SIGNATURE = 600

# Both must hold, so that "Sent from my lord's hall" and "He drops his iPhone" stay in the story.
_SENT = re.compile(
    r"(?i)^\W{0,4}(?:sent (?:from|with|via|using)|(?:get|obtenir|télécharger|obtener|obter|scarica)"
    r" \W?(?:outlook|bluemail)|envoyé|enviad[oa]|inviato|verzonden|verstuurd|sendt|skickat|gesendet"
    r"|lähetetty|wysłane|odesláno|отправлено|надіслано|发自|從我的)"
    r"|(?:gesendet|から送信|에서 보냄|gönderildi)\W?$"
)
_DEVICE = re.compile(
    r"Android|Galaxy|Samsung|BlackBerry|Huawei|Pixel|Outlook|Windows|Proton|Yahoo|Gmail|AOL|iOS"
    r"|Thunderbird|K-9|Blue ?Mail|TypeApp|Tuta|(?i:ipad|phone\b|mobile\b)"
)
_LINK_TARGET = re.compile(r"[<(]https?://[^\s<>()]{1,500}[>)]")
# Samsung's plain text has no line end between the story and the advert.
_RUN_ON = re.compile(
    r"(?<=[^\s\"“'‘(*_:])(?: ?(?=Sent from my )"
    r"|(?=Sent |Get Outlook|Von meinem |Envoyé |Enviado |Inviato |Verzonden |Sendt |Skickat ))"
)


class Parted(NamedTuple):
    story: str
    advert: str = ""
    signature: str = ""


def cut_signoff(passage: str) -> Parted:
    """Part a passage of new text into its story and what a mail program added below it."""
    text = f"\n{passage.rstrip()} \n"
    cut = text.rfind("\n-- \n", -LONGEST_SIGNATURE)
    if cut < 0 or text.count("\n-- \n") > 1:
        cut = len(text)
    story, advert = _cut_advert(text[:cut].rstrip())
    if leaves_open(story):
        return Parted(passage)
    signature = text[cut:].removeprefix("\n-- \n")
    if _is_advert(signature) and not advert:
        return Parted(story, signature)
    return Parted(story, advert, signature)


def _cut_advert(text: str) -> tuple[str, str]:
    last_line = text.rfind("\n") + 1
    run_on = _RUN_ON.search(text, max(last_line, len(text) - LONGEST_SIGNATURE))
    for start in (run_on.end(), last_line) if run_on else (last_line,):
        if _is_advert(text[start:]):
            return text[:start].rstrip().removesuffix("\n--"), text[start:]
    return text, ""


def _is_advert(line: str) -> bool:
    words = _LINK_TARGET.sub("", line[:LONGEST_SIGNATURE]).strip()
    return len(words) < 90 and bool(_SENT.search(words) and _DEVICE.search(words))
