"""Finds the guards in C source, and rewrites it so that each can be broken at run time (mutant.h).

A guard is broken in one of four ways:

    drop    one clause of && is taken as true, or one of || as false
    force   a condition of one clause always holds, or never does
    bound   < and <= change places, and so do > and >=
    sign    a signed operation and its unsigned twin change places

The headers of loops are left alone, and so are tables.
"""
import re
from dataclasses import dataclass
from typing import Iterator

TOKEN = re.compile(r'''/\*.*?\*/ | ^\#(?:\\\n|[^\n])* | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | \d[\w.]* | \w+
                       | <<= | >>= | \+\+ | -- | -> | << | >> | && | \|\| | [-+*/%&|^<>=!]= | \S''', re.S | re.M | re.X)
CLOSERS = {'(': ')', '[': ']', '{': '}'}
SEPARATORS = {',', ';', '?', ':', 'return', 'else', '=', '+=', '-=', '*=', '/=', '%=', '&=', '|=', '^=', '<<=', '>>='}
LOGIC = {'&&', '||'}
BELOW_ORDER = {'==', '!=', '&', '|', '^'}
MOVED_BOUNDS = {'<': '<=', '<=': '<', '>': '>=', '>=': '>'}
TWINS = {'IR_UMIN': 'IR_SMIN', 'IR_UMAX': 'IR_SMAX', 'IR_UCMP': 'IR_SCMP', 'IR_SHR': 'IR_SAR', 'IR_UBFE': 'IR_SBFE',
         'S_CMP_U32': 'S_CMP_I32', 'V_DOT4_U32_U8': 'V_DOT4_I32_I8', 'UINT32_MAX': 'INT32_MAX',
         'UINT16_MAX': 'INT16_MAX'}
TWINS |= {signed: unsigned for unsigned, signed in TWINS.items()}
del TWINS['UINT32_MAX']  # it mostly means "all bits"


@dataclass
class Mutant:
    number: int
    system: str
    file: str
    line: int
    function: str
    change: str


@dataclass
class Piece:
    """A token, or all from a bracket to its closer. `text` is what the rewritten source has."""
    start: int
    end: int
    word: str
    text: str
    inner: list['Piece']


def parse(tokens: Iterator[re.Match[str]], closer: str = '') -> tuple[list[Piece], int]:
    pieces: list[Piece] = []
    for token in tokens:
        word = token[0]
        if word == closer:
            return pieces, token.end()
        inner, end = parse(tokens, CLOSERS[word]) if word in CLOSERS else ([], token.end())
        if not word.startswith('/*'):
            pieces.append(Piece(token.start(), end, word, word, inner))
    return pieces, 0


def split(pieces: list[Piece], words: set[str]) -> Iterator[tuple[str, list[Piece], str]]:
    """Gives each run between such words, with the word before it and the one after."""
    before, first = '', 0
    for at in range(len(pieces) + 1):
        after = pieces[at].word if at < len(pieces) else ''
        if not after or after in words:
            if first < at:
                yield before, pieces[first:at], after
            before, first = after, at + 1


class Rewriter:
    """Rewrites one function."""

    def __init__(self, source: str, place: Mutant, mutants: list[Mutant], returns_bool: bool) -> None:
        self.source, self.place, self.mutants, self.returns_bool = source, place, mutants, returns_bool

    def add(self, run: list[Piece], change: str) -> int:
        text = ' '.join(self.source[run[0].start:run[-1].end].split())
        line = self.source.count('\n', 0, run[0].start) + 1
        place = self.place
        self.mutants.append(Mutant(len(self.mutants), place.system, place.file, line, place.function,
                                   f'{text}  =>  {change}'))
        return len(self.mutants) - 1

    def force(self, run: list[Piece], value: bool) -> None:
        run[0].text = f'mutant_choose({self.add(run, str(value).lower())}, !!({run[0].text}'
        run[-1].text += f'), {int(value)})'

    def move_bounds(self, clause: list[Piece]) -> None:
        for _, run, _ in split(clause, BELOW_ORDER):
            for sign in (piece for piece in run if piece.word in MOVED_BOUNDS):
                moved = MOVED_BOUNDS[sign.word]
                run[0].text = f'MUTANT_BOUND({self.add(run, moved)}, {sign.word}, {moved}, ({run[0].text}'
                sign.text = '), ('
                run[-1].text += '))'

    def expression(self, run: list[Piece], is_condition: bool, is_verdict: bool) -> None:
        for before, clause, after in split(run, LOGIC):
            self.move_bounds(clause)
            if before or after:
                self.force(clause, '&&' in (before, after))
            elif is_condition or (is_verdict and clause[0].word not in ('true', 'false')):
                self.force(clause, True)
                self.force(clause, False)

    def group(self, group: Piece, is_condition: bool = False) -> str:
        live: list[Piece] = []
        skips_until = ''
        for at, piece in enumerate(group.inner):
            previous = group.inner[at - 1].word if at else ''
            skips_until = skips_until or {'static': ';', 'enum': ';', 'case': ':'}.get(piece.word, '')
            is_header = previous in ('for', 'while', 'if', 'switch')
            if skips_until or previous in ('for', 'while'):
                piece.text = self.source[piece.start:piece.end]
            elif piece.word in CLOSERS:
                piece.text = self.group(piece, previous == 'if')
            elif piece.word in TWINS:
                twin = TWINS[piece.word]
                number = self.add([piece], twin)
                piece.text = f'(mutant_choose({number}, 0, 1) ? {twin} : {piece.word})'
            ends_statement = is_header or (piece.word == '{' and (not live or live[-1].word in (';', 'else')))
            live.append(Piece(0, 0, ';', '', []) if skips_until or ends_statement else piece)
            skips_until = '' if piece.word == skips_until else skips_until

        for before, run, after in split(live, SEPARATORS):
            is_verdict = self.returns_bool and before == 'return' and after == ';'
            self.expression(run, after == '?' or (is_condition and not after and not before), is_verdict)
        return ' '.join([group.word, *(piece.text for piece in group.inner), CLOSERS[group.word]])


def rewrite(source: str, file: str, systems: dict[str, str], mutants: list[Mutant]) -> str:
    """Adds to `mutants`. `systems` maps a pattern of function names to its system, and the first that fits counts."""
    pieces, _ = parse(TOKEN.finditer(source))
    parts, copied = ['#include "tests/mutation/mutant.h"\n'], 0
    for kind, name, parameters, body in zip(pieces, pieces[1:], pieces[2:], pieces[3:]):
        system = next((system for pattern, system in systems.items() if re.fullmatch(pattern, name.word)), None)
        if system and parameters.word == '(' and body.word == '{':
            rewriter = Rewriter(source, Mutant(0, system, file, 0, name.word, ''), mutants, kind.word == 'bool')
            parts += [source[copied:body.start], rewriter.group(body)]
            copied = body.end
    return ''.join(parts) + source[copied:]
