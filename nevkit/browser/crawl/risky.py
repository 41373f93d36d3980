"""Words that mark a control, or an address, as one that deletes, pays or signs out."""

import re
from urllib.parse import unquote, urlsplit

_ACTS = """
delete|remove|destroy|erase|purge|wipe|trash|discard|drop|truncate|revoke|deactivate|disable
|uninstall|unsubscribe|unpublish|terminate|reboot|shut ?down|(?:log|sign) ?(?:me )?(?:out|off)
|pay|buy|purchase|check ?out|donate|(?:place|confirm|submit|complete) (?:your |my |the )?order
|(?:empty|clear|reset) (?:your |my |the )?(?:all|cart|basket|bag|bin|history|data|database|logs?)
|order now|(?:close|cancel) (?:your |my )?(?:account|order|subscription)
|löschen|loeschen|entfernen|abmelden|ausloggen|kaufen|bezahlen|bestellen
|supprimer|effacer|déconnexion|deconnexion|déconnecter|acheter|payer
|eliminar|borrar|cerrar sesión|salir|comprar|pagar|excluir|apagar|remover|sair
|elimina|cancella|rimuovi|esci|acquista|paga|verwijderen|uitloggen|afmelden|kopen|betalen
|удалить|выйти|выход|купить|оплатить
"""
# Scripts without spaces, and the words that names in code run together with others.
_ANYWHERE = """
delete|logout|signout|🗑|删除|刪除|退出|注销|登出|购买|支付
|削除|ログアウト|購入|삭제|로그아웃|결제
"""
_EITHER = rf"\b(?:{_ACTS})\b|{_ANYWHERE}".replace("\n", "")
_IN_ADDRESS = re.compile(rf"{_EITHER}|\bdel(?= \d| id\b| *$)")
# On a control these may act too. In an address they are mostly nouns.
_IN_NAME = re.compile(rf"{_EITHER}|\b(?:cancel|report|block|ban|archive)\b|^del\b")
_BREAK = re.compile(r"[\s_+./=&?#-]+|(?<=[a-z])(?=[A-Z])")


def is_risky_name(text: str) -> bool:
    return bool(_IN_NAME.search(_spaced(text)))


def risky_words(url: str) -> set[str]:
    """Of its path, query and fragment."""
    return set(_IN_ADDRESS.findall(_spaced(unquote(" ".join(urlsplit(url)[2:])))))


def _spaced(text: str) -> str:
    return _BREAK.sub(" ", text).lower()
