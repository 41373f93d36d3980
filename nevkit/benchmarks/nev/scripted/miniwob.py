"""The scripts of MiniWoB++'s tasks, by task or else by family."""

from collections.abc import Callable

from nevkit.benchmarks.nev.scripted import clicking, forms, mail
from nevkit.benchmarks.nev.scripted.screen import Moves, Screen

SCRIPTS: dict[str, Callable[[Screen], Moves]] = {
    "accordion": clicking.accordion,
    "autocomplete": forms.autocomplete,
    "buttons": clicking.button,
    "checkboxes": clicking.checkboxes,
    "click-button-sequence": clicking.button_sequence,
    "date-field": forms.date_field,
    "date-picker": forms.date_picker,
    "dialogs": clicking.dialog,
    "email": mail.email,
    "file-tree": clicking.file_tree,
    "flights": forms.flight,
    "form-sequence-3": forms.styled_list,
    "links": clicking.link,
    "lists": forms.native_list,
    "login": forms.login,
    "movie-form": forms.movie,
    "numbered-form": forms.numbered,
    "odd-or-even": clicking.odd_or_even,
    "phone-book": clicking.phone_book,
    "search": forms.search,
    "social-media": clicking.social_media,
    "spinner": forms.spinner,
    "tabs": clicking.tabs,
    "text": forms.text,
    "tickets": clicking.ticket,
}
