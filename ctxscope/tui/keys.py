"""This module binds every key. The hints and the help are drawn from these lists.

A binding's description is its hint, if it has one, and its tooltip is its line of help.
"""

from textual.binding import Binding


def _key(keys: str, action: str, shown: str = "", help_line: str = "", hint: str = "") -> Binding:
    return Binding(keys, action, hint, show=bool(hint), key_display=shown, tooltip=help_line)


TURNS = (
    _key("greater_than_sign,full_stop", "step(1)", "< >", "Previous, next turn; also , .", "turn"),
    _key("less_than_sign,comma", "step(-1)"),
    _key("right_curly_bracket", "step(10)", "{ }", "Ten turns back, forward"),
    _key("left_curly_bracket", "step(-10)"),
    _key("right_square_bracket", "compaction(1)", "[ ]", "Previous, next compaction"),
    _key("left_square_bracket", "compaction(-1)"),
    _key("right_parenthesis", "prompt(1)", "( )", "Previous, next prompt of yours", "prompt"),
    _key("left_parenthesis", "prompt(-1)"),
    _key("0", "first", "0", "First turn"),
    _key("dollar_sign,f,ctrl+t", "newest", "$ f", "Newest turn, and follow it live"),
    _key("colon,ctrl+g", "go_to", ":", "Go to a turn by number or words", "go to"),
)
READ = _key("enter", "open", "enter", "Read from here, or go to the turn", "read")
GO_THERE = _key("enter", "open", "enter", hint="go there")
FOLD = _key("space", "fold", "space", "Open or close a row; also l h", "open")
NEXT_PANE = _key("tab", "app.focus_next", "tab", "Go to the next pane")
ROWS = (
    READ,
    FOLD,
    _key("l,right", "fold(True)"),
    _key("h,left", "fold(False)"),
    NEXT_PANE,
)
FIND = _key("slash,ctrl+f", "find", "/", "Find a part by name or text", "find")
COLOUR = _key("c", "colour", "c", "Colour by origin or by kind", "origin")
PARTS = (
    FIND,
    COLOUR,
    _key("s", "sort", "s", "Sort by size or by position"),
    _key("y", "copy", "y", "Copy the row's text"),
)
TRACE_IT = _key("t", "trace", "t", "Trace the chosen rule or file", "trace")
MARK = _key("m", "mark", "m", "Mark or unmark the diff's base", "mark base")
PIN = _key("p", "pin", "p", "Pin or unpin a sentence", "pin")
ASKING = (TRACE_IT, MARK, PIN)
KEEP = _key("y", "copy_line", "y", "Copy as a line for CLAUDE.md", "copy line")
TRACE_TEXT = _key("slash,ctrl+f", "screen.trace_text", "/", "Trace a sentence or a path", "other")
ALL_DIRECTIVES = _key("escape", "all_directives", "esc", "List every rule", "all")
TRACE = (TRACE_TEXT, ALL_DIRECTIVES)
TABS = (
    _key("1", "tab(1)", "1 2 …", "Show the tab with that number"),
    *(_key(str(number), f"tab({number})") for number in range(2, 10)),
)
SESSIONS = (
    _key("o", "pick", "o", "The project's sessions and bill", "project"),
    _key("a", "subagents", "a", "Open a subagent", "subagents"),
    _key("backspace", "parent", "bksp", "Back to the parent session", "parent"),
    _key("i,w", "about", "i", "This turn's facts and warnings", "info"),
    _key("R", "report", "R", "Write an HTML report to send", "report"),
)
REPO_VIEW = (
    _key("r", "touch", "r", "See what touching a file costs", "touch a file"),
    _key("x", "untouch", "x", "Clear the touched file", "clear"),
)
MOVING = (
    _key("j,down", "move(1)", "j k", "Down, up; also arrows and wheel"),
    _key("k,up", "move(-1)"),
    _key("pagedown", "page(1)", "pgdn pgup", "A page down, up"),
    _key("pageup", "page(-1)"),
    _key("ctrl+d", "page(0.5)", "^d ^u", "Half a page down, up"),
    _key("ctrl+u", "page(-0.5)"),
    _key("g,home", "top", "g G", "Top, bottom"),
    _key("G,end", "bottom"),
)
READER = (
    _key("escape,q", "back", "esc", "Back", "back"),
    _key("slash,ctrl+f", "search", "/", "Search the text", "search"),
    _key("n", "match(False)", "n N", "Next, previous match", "match"),
    _key("N", "match(True)"),
    _key("right_square_bracket", "part(1)", "[ ]", "Previous, next part", "part"),
    _key("left_square_bracket", "part(-1)"),
    _key("space", "page(1)", "space b", "A page down, up"),
    _key("b", "page(-1)"),
    _key("y", "copy", "y", "Copy the part's text", "copy"),
    _key("t", "trace_match", "t", "Trace the search, or the file", "trace"),
)
ANYWHERE = (
    _key("T", "app.switch_theme", "T", "Light or dark theme"),
    _key("question_mark,f1", "app.help", "?", "This help", "help"),
)
QUIT = (_key("q", "app.quit", "q", "Quit; ctrl+c from any screen", "quit"),)
OPEN_A_FIELD = ("colon", "ctrl+g", "slash", "ctrl+f", "o", "a", "p", "r", "t")
INTERRUPT = Binding("ctrl+c", "quit", show=False, priority=True)

HELP = {
    "Turns": TURNS,
    "Tabs": (*TABS, *ASKING, KEEP, *ROWS),
    "Parts": PARTS,
    "Trace": TRACE,
    "Sessions": SESSIONS,
    "Repo view": REPO_VIEW,
    "Moving": MOVING,
    "Reader": READER,
    "General": ANYWHERE + QUIT,
}
