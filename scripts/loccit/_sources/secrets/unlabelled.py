"""Passwords that are known by their place: in a program's command line, or among a call's arguments."""

import re
from collections.abc import Iterator

from loccit._sources.secrets.labelled import Range, is_placeholder

_VALUE = r"""(?:"(?P<double>[^"\n]{1,200})"|'(?P<single>[^'\n]{1,200})'|(?P<bare>[^\s"'`;|<-][^\s"'`;|]*))"""
# The rest of one command, which may go on after a backslash.
_OTHER_ARGUMENTS = r"(?:(?:[^\n|;&]|\\\r?\n){0,400}?\s|[ ])"
_USER_AND = (
    r"""(?:"[^"\n{0}]{{0,100}}{0}(?P<double>[^"\n]{{1,200}})"|'[^'\n{0}]{{0,100}}{0}(?P<single>[^'\n]{{1,200}})'"""
    r"""|[^\s"'{0}]{{0,100}}{0}["']?(?P<bare>[^\s"'`]+))"""
)
#: Programs, and how each takes a password. The same letter means a port or a path to other programs.
_PASSWORD_OPTIONS = {
    "mysql mysqldump mysqladmin mysqlimport mariadb mariadb-dump 7z 7za unrar": f"-p{_VALUE}",
    "login mongo mongosh mongodump mongorestore mongoexport cqlsh": f"-p[ =]+{_VALUE}",
    "sqlcmd bcp ipmitool unzip zip mosquitto_pub mosquitto_sub": f"-P +{_VALUE}",
    "redis-cli": f"-a +{_VALUE}",
    "ldapsearch ldapadd ldapmodify ldapwhoami": f"-w +{_VALUE}",
    "keytool jarsigner": f"-(?:src|dest)?(?:store|key)pass +{_VALUE}",
    "openssl": f"""-pass(?:in|out|word)? +["']?pass:{_VALUE}""",
    "curl": "(?:-[a-zA-Z]{0,5}[uU] *|--(?:proxy-)?user[ =]+)" + _USER_AND.format(":"),
    "smbclient rpcclient": "-U *" + _USER_AND.format("%"),
}
_COMMANDS = {
    program: rf"(?:\.exe)?(?= ){_OTHER_ARGUMENTS}{option}"
    for programs, option in _PASSWORD_OPTIONS.items()
    for program in programs.split()
} | {
    "sshpass": f" +-p *{_VALUE}",
    "htpasswd": rf" +-[a-zA-Z]*b[a-zA-Z]* +(?:\S+ +){{1,2}}{_VALUE} *(?:[>|\r\n]|\Z)",
    "sqlplus": r""" +(?:-\w+ +)*\w+/(?P<bare>[^\s@"']+)""",
    "ConvertTo-SecureString": f" +(?:-String +)?{_VALUE} +-AsPlainText",
    "echo": rf" +(?:-n +)?{_VALUE} *\| *(?:sudo -S|[^\n|]{{0,200}}--(?:password-stdin|with-token))",
    "--password": f"""(?: +|["'], *(?=["'])){_VALUE}(?= +-| *(?:[\\\\\\],\r\n]|\\Z))""",
}
# `--password PASSWORD` is a line of help, `-p $1` a variable, and `-p 80:80` a pair of ports.
_STANDS_FOR_A_PASSWORD = re.compile(
    r"[A-Z_]+|(?i:pass(?:word|wd)?|options?|flags?)\W*|\$\w+|[\[{<].*|\d+:\d+"
)
_COLOUR_CODE = re.compile(r"\[[\d;]*m\Z")

_ARGUMENT = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w$.\[\]]{1,60})\s{0,80},\s{0,80}"""
_LITERAL = r"""b?(?:"(?P<double>[^"\n]{1,200})"|'(?P<single>[^'\n]{1,200})')\s{0,80}[,)\]]"""
#: How the names of calls end, in lower case, and how many arguments come before the password.
_PASSWORD_POSITIONS = {
    "login authenticate signin basicauth basic_auth digestauth proxyauth ntlmauth": 1,
    "networkcredential passwordcredentials plaincredentials passwordauthentication simple_bind_s": 1,
    "getconnection mysqli mysql_connect mysqli_connect pdo plainauth": 2,
    "add_password": 3,
}
_CALLS = {
    name: rf"\(\s{{0,80}}(?:{_ARGUMENT}){{{position}}}{_LITERAL}"
    for names, position in _PASSWORD_POSITIONS.items()
    for name in names.split()
} | {"auth": rf" ?= ?\({_ARGUMENT}{_LITERAL}"}


def unlabelled_secrets(text: str, lower: bytes) -> Iterator[Range]:
    """`lower` is `text` in lower case, at one byte a character."""
    text = text.replace("\xa0", " ")  # As in a command that was pasted from a web page.
    for program, pattern in _COMMANDS.items():
        for start, match in _after(program, pattern, text, lower):
            if not text[start - 1 : start].isalnum() or _COLOUR_CODE.search(text, max(0, start - 20), start):
                yield from _password(match)
    for name, pattern in _CALLS.items():
        for _, match in _after(name, pattern, text, lower):
            yield from _password(match)


def _after(word: str, pattern: str, text: str, lower: bytes) -> Iterator[tuple[int, re.Match[str]]]:
    """Where `word` starts, and what follows it. Most texts hold few of the words, so few patterns compile."""
    wanted, end = word.lower().encode(), 0
    while (start := lower.find(wanted, end)) >= 0:
        end = start + len(wanted)
        if not text[end : end + 1].isalnum() and (match := re.compile(pattern).match(text, end)):
            yield start, match
            end = match.end()


def _password(match: re.Match[str]) -> Iterator[Range]:
    part = match.lastgroup or 0
    if not is_placeholder(match[part]) and not _STANDS_FOR_A_PASSWORD.fullmatch(match[part]):
        yield match.span(part)
