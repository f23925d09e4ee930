"""The signature or "Sent from my phone" that a mail program adds below the author's words."""

import re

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


def cut_signoff(passage: str) -> tuple[str, str]:
    """Part a passage of new text into its story and its signature."""
    text = f"\n{passage.rstrip()} \n"
    cut = text.rfind("\n-- \n", -LONGEST_SIGNATURE)
    if cut < 0 or text.count("\n-- \n") > 1:
        cut = len(text)
    above, _, last_line = text[:cut].rstrip().rpartition("\n")
    if _is_advert(last_line):
        cut = len(above.removesuffix("\n--"))
    if leaves_open(text[:cut]):
        return passage, ""
    return text[:cut], text[cut:].removeprefix("\n-- \n")


def _is_advert(line: str) -> bool:
    words = _LINK_TARGET.sub("", line[:LONGEST_SIGNATURE]).strip()
    return len(words) < 90 and bool(_SENT.search(words) and _DEVICE.search(words))
