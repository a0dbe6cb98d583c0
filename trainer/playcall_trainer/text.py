"""Keeps a user's text, such as a folder's name, from being taken for anything else."""


def printable(text: str) -> str:
    """One line, with line breaks and terminal escapes spelt out."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def spreadsheet_cell(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula. Removing one apostrophe undoes it."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r", "\n", "'")) else text
