"""The notation tables. A new spelling costs one word here; the first spelling of a row is the one printed."""

import unicodedata
from string import ascii_letters

Table = dict[str, str]

RELATIONS: Table = {
    "eq": r"= == ═ := =: \coloneqq \coloneq \questeq \defeq \triangleq \eqdef ≔ ≜ \equal",
    "ne": r"\ne \neq != ≠ =/= <>",
    "lt": r"< \lt \textless &lt; &lt",
    "gt": r"> \gt \textgreater &gt; &gt",
    "le": r"\le \leq \leqslant \leqq <= ≤ ⩽ ≦ &le;",
    "ge": r"\ge \geq \geqslant \geqq >= ≥ ⩾ ≧ &ge;",
    "ll": r"\ll ≪ << \lll",
    "gg": r"\gg ≫ >> \ggg",
    "approx": r"\approx ≈ \doteq ≒ ≐ \thickapprox \fallingdotseq \approxeq",
    "equiv": r"\equiv ≡",
    "sim": r"\sim ∼ ∽ \backsim \thicksim ～",
    "simeq": r"\simeq ≃",
    "cong": r"\cong ≅ ≌",
    "propto": r"\propto ∝ \varpropto",
    "in": r"\in ∈ ∊",
    "ni": r"\ni ∋ \owns",
    "notin": r"\notin ∉",
    "subset": r"\subset ⊂",
    "supset": r"\supset ⊃",
    "subseteq": r"\subseteq ⊆ \subseteqq",
    "supseteq": r"\supseteq ⊇ \supseteqq",
    "subsetneq": r"\subsetneq ⊊ \subsetneqq ⫋ \varsubsetneq \varsubsetneqq",
    "supsetneq": r"\supsetneq ⊋ \supsetneqq ⫌",
    "notsubset": r"\not\subset ⊄",
    "notsubseteq": r"\nsubseteq ⊈",
    "notequiv": r"\not\equiv ≢",
    "perp": r"\perp ⊥ ⟂ \bot",
    "parallel": r"\parallel ∥ // \sslash",
    "notparallel": r"\nparallel ∦",
    "mid": r"\mid ∣",
    "notmid": r"\nmid ∤",
    "prec": r"\prec ≺",
    "succ": r"\succ ≻",
    "preceq": r"\preceq ⪯ \preccurlyeq",
    "succeq": r"\succeq ⪰ \succcurlyeq",
    "lesssim": r"\lesssim ≲",
    "gtrsim": r"\gtrsim ≳",
    "asymp": r"\asymp ≍",
    "normal": r"\triangleleft \lhd \unlhd \trianglelefteq \vartriangleleft ⊲",
    "vdash": r"\vdash ⊢ \Vdash",
    "models": r"\models \vDash ⊨",
    "to": r"\to \rightarrow \longrightarrow → ⟶ -> --> —→ ——→ ─→ \textrightarrow \rarr",
    "from": r"\leftarrow \gets \longleftarrow ← ⟵ \larr",
    "mapsto": r"\mapsto \longmapsto ↦ ⟼",
    "into": r"\hookrightarrow ↪ \rightarrowtail",
    "onto": r"\twoheadrightarrow ↠",
    "leadsto": r"\leadsto \rightsquigarrow ⇝",
    "both": r"\leftrightarrow \longleftrightarrow ↔ ⟷ <->",
    "equilibrium": r"\rightleftharpoons \leftrightharpoons \rightleftarrows \leftrightarrows ⇌ ⇋ ⇄ ⇆ <<=> <=>> <-->"
    r" \longrightleftharpoons \Equilibrium",
}
# a>b is kept as b<a.
CONVERSES = {"gt": "lt", "ge": "le", "gg": "ll", "ni": "in", "succ": "prec", "succeq": "preceq", "gtrsim": "lesssim"}
CONVERSES |= {"supset": "subset", "supseteq": "subseteq", "supsetneq": "subsetneq"}
ARROWS = frozenset({"to", "from", "mapsto", "into", "onto", "leadsto", "both", "equilibrium"})

CONNECTIVES: Table = {
    "implies": r"\Rightarrow \Longrightarrow \implies ⇒ ⟹ => ==> \rArr \roundimplies",
    "impliedby": r"\Leftarrow \Longleftarrow \impliedby ⇐ ⟸",
    "iff": r"\Leftrightarrow \Longleftrightarrow \iff ⇔ ⟺ <=> \lrArr \biconditional",
    "or": r"\lor",
    "and": r"\land \And \&",
}
SIGNS: Table = {"+": "+ ﹢", "neg": r"- − – — ﹣ ‐ ‑ ‒ ─ \textendash \minus", "pm": r"\pm ± +/-", "mp": r"\mp ∓"}
PRODUCTS: Table = {
    "cdot": r"\cdot · ⋅ ∙ • ・ \centerdot \bullet \cdotp \textperiodcentered",
    "times": r"\times × ✕ ⨯ \texttimes",
    "ast": r"* \ast ∗",
    "slash": r"/ ∕ ⁄ \slash \diagup",
    "div": r"\div ÷",
}
# Operators that bind like a sum, and those that bind like a product.
LOOSE_OPERATORS: Table = {
    "union": r"\cup ∪",
    "setminus": r"\setminus \backslash \smallsetminus ∖ \textbackslash",
    "oplus": r"\oplus ⊕",
    "ominus": r"\ominus ⊖",
    "boxplus": r"\boxplus ⊞",
    "sqcup": r"\sqcup \amalg \uplus ⊔ ⨿",
    "vee": r"\vee ∨ \curlyvee",
    "mod": r"\bmod \mod mod",
}
TIGHT_OPERATORS: Table = {
    "intersect": r"\cap ∩",
    "sqcap": r"\sqcap ⊓",
    "wedge": r"\wedge ∧ \curlywedge",
    "otimes": r"\otimes ⊗",
    "odot": r"\odot",
    "boxtimes": r"\boxtimes ⊠",
    "circ": r"\circ ∘ ◦",
    "star": r"\star ⋆ ※",
    "diamond": r"\diamond ⋄",
    "rtimes": r"\rtimes ⋊",
    "ltimes": r"\ltimes ⋉",
    "wr": r"\wr ≀",
}
PREFIXES: Table = {
    "angle": r"\angle ∠ \measuredangle \sphericalangle ∡",
    "triangle": r"\triangle △ \vartriangle \bigtriangleup ▵ ⊿",
    "circle": r"\odot ⊙ \bigodot ⨀ ☉",
    "parallelogram": r"▱ \parallelogram",
    "not": r"\neg \lnot ¬",
    "partial": r"\partial ∂",
}
QUANTIFIERS: Table = {"forall": r"\forall ∀", "exists": r"\exists \exist ∃", "nexists": r"\nexists ∄"}
BIG_OPERATORS: Table = {
    "sum": r"\sum ∑",
    "prod": r"\prod ∏",
    "coprod": r"\coprod ∐ \bigsqcup",
    "int": r"\int ∫ \intop \smallint",
    "iint": r"\iint ∬",
    "iiint": r"\iiint ∭",
    "oint": r"\oint ∮ \oiint ∯",
    "bigcup": r"\bigcup ⋃",
    "bigcap": r"\bigcap ⋂",
    "bigoplus": r"\bigoplus ⨁",
    "bigotimes": r"\bigotimes ⨂",
    "bigvee": r"\bigvee ⋁",
    "bigwedge": r"\bigwedge ⋀",
    "lim": r"\lim lim \varprojlim",
    "colim": r"\varinjlim \colim",
    "limsup": r"\limsup \varlimsup",
    "liminf": r"\liminf \varliminf",
}
INTEGRALS = frozenset({"int", "iint", "iiint", "oint"})
ACCENTS: Table = {
    "vec": r"\vec \overrightarrow \overrightharpoon",
    "bar": r"\overline \bar \widebar",
    "hat": r"\hat \widehat",
    "tilde": r"\tilde \widetilde",
    "dot": r"\dot",
    "ddot": r"\ddot",
    "dddot": r"\dddot",
    "check": r"\check \widecheck",
    "breve": r"\breve",
    "acute": r"\acute",
    "grave": r"\grave",
    "ring": r"\mathring",
    "underline": r"\underline \uline \underbar",
    "arc": r"\overparen \wideparen \overarc \arc",
    "line": r"\overleftrightarrow",
    "backvec": r"\overleftarrow",
}
# What an accent is called when it is stacked on its base, as MathML and \overset do, or combined with it.
ACCENT_MARKS: Table = {
    "vec": "→ ⟶ ⇀ \u20d7 \u20d1",
    "bar": "¯ ‾ ― _ - − ─ \u0304 \u0305",
    "hat": "^ ˆ ∧ \u0302",
    "tilde": "~ ˜ ∼ \u0303",
    "dot": "˙ . · ⋅ \u0307",
    "ddot": "¨ .. \u0308",
    "check": "ˇ \u030c",
    "arc": "⌢ ⌒ ⏜",
    "line": "↔",
}
CONSTANTS: Table = {
    "π": r"\pi π \uppi",
    "∞": r"\infty ∞ \infin",
    "…": r"\cdots \ldots \dots \dotsc \dotsb \dotsm \hdots \vdots \ddots … ⋯ ⋮ ⋱ \textellipsis",
    "∅": r"\varnothing \emptyset \empty ∅ Ø",
    "□": r"\square \Box □ ◻ ☐",
    "○": r"\bigcirc ○ ◯ 〇",
    "★": r"\bigstar ★",
    "∇": r"\nabla ∇",
    "ℏ": r"\hbar \hslash ℏ",
    "ℵ": r"\aleph ℵ",
    "℘": r"\wp ℘",
    "⊤": r"\top \intercal ⊤",
    "†": r"\dagger \dag †",
    "♯": r"\sharp ♯",
    "♭": r"\flat ♭",
    "#": r"\# # \textbackslash#",
    "⌢": r"\frown ⌢ ⌒",
    "↑": r"\uparrow ↑",
    "↓": r"\downarrow ↓",
    "$": r"\$ ＄ \textdollar \textbackslash$",
    "℃": r"℃ \celsius \textcelsius",
    "ℝ": r"\mathbb{R} ℝ \R \RR \Reals \reals",
    "ℕ": r"\mathbb{N} ℕ \N \NN",
    "ℤ": r"\mathbb{Z} ℤ \Z \ZZ",
    "ℚ": r"\mathbb{Q} ℚ \Q \QQ",
    "ℂ": r"\mathbb{C} ℂ \C \CC \Complex",
}
NUMBER_SETS = dict(zip("RNZQC", "ℝℕℤℚℂ", strict=True))
GREEK: Table = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "varepsilon epsilon", "ζ": "zeta", "η": "eta",
    "θ": "theta vartheta", "ι": "iota", "κ": "kappa varkappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi",
    "ο": "omicron",
    "ϖ": "varpi", "ρ": "rho varrho", "σ": "sigma varsigma", "τ": "tau", "υ": "upsilon", "φ": "varphi phi", "χ": "chi",
    "ψ": "psi", "ω": "omega", "Γ": "Gamma varGamma", "Δ": "Delta varDelta", "Θ": "Theta", "Λ": "Lambda", "Ξ": "Xi",
    "Π": "Pi", "Σ": "Sigma", "Υ": "Upsilon", "Φ": "Phi varPhi", "Ψ": "Psi", "Ω": "Omega varOmega", "ℓ": "ell",
}  # fmt: skip
# Functions that people also type with no backslash, even inside a run of letters: alnx.
TYPED_FUNCTIONS = "arcsin arccos arctan sinh cosh tanh sin cos tan cot sec csc log ln lg exp max min gcd lcm det"
FUNCTIONS = frozenset(f"{TYPED_FUNCTIONS} coth arg deg dim hom inf sup ker Pr Re Im".split())
TRIGONOMETRIC = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})
OPENERS: Table = {
    "(": r"( \lparen",
    "[": r"[ \lbrack 【",
    "\\{": r"\{ \lbrace ｛ \textbackslash{",
    "⟨": r"\langle ⟨ 〈 〈 \lang",
    "⌊": r"\lfloor ⌊",
    "⌈": r"\lceil ⌈",
    "{": "{",
}
CLOSERS: Table = {
    ")": r") \rparen",
    "]": r"] \rbrack 】",
    "\\}": r"\} \rbrace ｝ \textbackslash}",
    "⟩": r"\rangle ⟩ 〉 〉 \rang",
    "⌋": r"\rfloor ⌋",
    "⌉": r"\rceil ⌉",
    "}": "}",
}
BARS: Table = {"|": r"| \vert \textbar \lvert \rvert \arrowvert 丨 │", "‖": r"\| \Vert \lVert \rVert ‖"}
FENCES = {"||": "abs", "‖‖": "norm", "⌊⌋": "floor", "⌈⌉": "ceil", "⟨⟩": "angled", "\\{\\}": "set", "⟨|": "bra"}
FENCES |= {"|⟩": "ket", "[]": "closed", "(]": "openclosed", "[)": "closedopen"}
FONTS: Table = {
    "upright": r"\mathrm \mathsf \mathtt \mathup \textup",
    "text": r"\text \textrm \mbox \hbox \textit \textbf \textsf \texttt \textnormal \textsl \textsc \emph",
    "operator": r"\operatorname \operatorname*",
    "bold": r"\mathbf \boldsymbol \bm \bold \pmb \mathbfit",
    "script": r"\mathcal \mathscr",
    "fraktur": r"\mathfrak \frak",
    "double": r"\mathbb \Bbb \mathds \mathbbm \mathbbmss",
    "chemical": r"\ce \chem",
    "unit": r"\unit \si \pu",
    "points": r"\mathord",
    "": r"\mathit \mathnormal \mathop \mathbin \mathrel \boxed \fbox \ensuremath \smash \cancel \bcancel \lefteqn",
}
FONT_SWITCHES: Table = {"upright": r"\rm \sf \tt", "bold": r"\bf", "script": r"\cal", "": r"\it"}
STRUCTURE: dict[str, Table] = {
    "sup": {"^": r"^ ** \sp \textasciicircum \textsuperscript"},
    "sub": {"_": r"_ \sb \textsubscript"},
    "prime": {"'": r"' ′ ’ \prime \textquotesingle", "''": r"″ \doubleprime", "'''": "‴"},
    "postfix": {
        "factorial": "!",
        "percent": r"\% % \textbackslash\%",
        "permille": "‰",
        "degree": r"° º ˚ \degree \textdegree",
    },
    "frac": {"frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \dbinom \tbinom"},
    "over": {"frac": r"\over", "binom": r"\choose", "atop": r"\atop"},
    "root": {"2": r"\sqrt √ sqrt \surd", "3": "∛ cbrt", "4": "∜"},
    "stack": {"over": r"\overset \stackrel", "under": r"\underset"},
    "brace": {"under": r"\underbrace", "over": r"\overbrace"},
    "arrow": {
        "to": r"\xrightarrow",
        "from": r"\xleftarrow",
        "eq": r"\xlongequal",
        "mapsto": r"\xmapsto",
        "equilibrium": r"\xrightleftharpoons \xleftrightharpoons",
    },
    "pmod": {"mod": r"\pmod \pod"},
    "colon": {":": r": \colon ∶"},
    "comma": {",": ", 、", ";": "; ﹔"},
    "stop": {".": r". 。 \ldotp", "∵": r"\because ∵", "∴": r"\therefore ∴", "“": "“ ” ‘ 《 》 「 」 `"},
    "gap": {"": r"\quad \qquad \hfill"},
    "row": {"": r"\\ \cr \newline"},
    "cell": {"": "& &amp; &amp"},
    "quote": {"": '"'},
    "tilde": {"sim": r"~ \textasciitilde"},
    "underscore": {"": r"\_"},
    "question": {"": "?"},
    "negation": {"": r"\not"},
    "size": {"left": r"\left \mleft", "right": r"\right \mright"},
    # Letters that editors write as commands, to set them upright.
    "upright": {
        "d": r"\differentialD \dd \dif ⅆ",
        "D": r"\capitalDifferentialD ⅅ",
        "e": r"\exponentialE ⅇ",
        "i": r"\imaginaryI ⅈ",
        "j": r"\imaginaryJ ⅉ",
    },
    "function": {name: "\\" + name for name in FUNCTIONS} | {"∁": r"\complement ∁", "abs": r"\abs abs"},
}
IGNORED = r"""
    \, \; \: \! \> \/ \- $ \( \) \[ \] &nbsp; \space \thinspace \enspace \medspace \thickspace \negthinspace
    \displaystyle \textstyle \scriptstyle \scriptscriptstyle \limits \nolimits \middle \nonumber \notag \hline \hfil
    \big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr \Bigr \biggr \Biggr \bigm \Bigm \strut \mathstrut \par
    \tiny \scriptsize \footnotesize \small \normalsize \large \Large \LARGE \huge \Huge \linebreak \allowbreak
    \nobreak \qedhere \qed \relax \protect \noindent \substack \boldmath \eqno \leqno \displaylines
"""
IGNORED_WITH_ARGUMENT = "tag label hspace vspace phantom hphantom vphantom color textcolor colorbox cline mspace"
# Words that are prose wherever they stand in a formula.
PROSE = frozenset({
    "if", "or", "and", "for", "all", "where", "when", "with", "then", "otherwise", "else", "such", "that", "the",
    "some", "since", "iff", "hence", "thus", "not", "are", "any",
})  # fmt: skip
PROSE_CONNECTIVES = {"或": "or", "或者": "or", "or": "or", "且": "and", "并且": "and", "and": "and"}
# Chinese units and counters, which do not end a formula: 3米+2米=5米.
MEASURES = frozenset([*"个只人元角分米克吨秒天年岁度升份本张次倍万", "千米", "厘米", "分米", "毫米", "千克", "小时"])
MEASURES |= {"分钟", "毫升", "平方米"}
# Conditions that are typed in place of a reaction's arrow.
CONDITIONS = ("点燃", "高温", "加热", "通电", "电解", "催化剂", "光照")
# Remarks on a substance, as in HNO₃(浓).
STATES = frozenset("s l g aq 浓 稀 固 液 气 熔融 胶体 过量 少量 足量 饱和 溶液 石墨 金刚石".split())  # noqa: SIM905
STATE_NAMES = {"固": "s", "液": "l", "熔融": "l", "气": "g", "溶液": "aq"}
# Words that are subscripts when typed straight after a letter, as in F浮=ρ液gV排, and characters that never are.
INDEX_WORDS = frozenset([*"总合浮液排内外水物吸放额初末共安甲乙丙拉阻牵动电热实", "有用", "额外", "最大", "最小"])
PARTICLES = frozenset("时则得且或和与到至为是在的即故由知点轴中后")
MATRICES = frozenset({"matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "smallmatrix"})
CASES = frozenset({"cases", "dcases", "rcases", "numcases"})


def by_spelling(table: Table) -> Table:
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


def _alphabet(style: str) -> Table:
    names = {c: f"MATHEMATICAL {style} {'CAPITAL' if c.isupper() else 'SMALL'} {c.upper()}" for c in ascii_letters}
    return {letter: unicodedata.lookup(name) for letter, name in names.items()}


# The bold alphabets stand in for the plain ones, which Unicode leaves with holes.
ALPHABETS = {"script": _alphabet("BOLD SCRIPT"), "fraktur": _alphabet("BOLD FRAKTUR")}
ALPHABETS["double"] = {c: chr(0x1D552 + ord(c) - 97 if c.islower() else 0x1D538 + ord(c) - 65) for c in ascii_letters}
ALPHABETS["double"] |= NUMBER_SETS | {"H": "ℍ", "P": "ℙ"}

KINDS: dict[str, Table] = STRUCTURE | {
    "relation": RELATIONS,
    "connective": CONNECTIVES,
    "sign": SIGNS,
    "product": PRODUCTS,
    "loose": LOOSE_OPERATORS,
    "tight": TIGHT_OPERATORS,
    "prefix": PREFIXES,
    "quantifier": QUANTIFIERS,
    "big": BIG_OPERATORS,
    "accent": ACCENTS,
    "const": CONSTANTS,
    "open": OPENERS,
    "close": CLOSERS,
    "bar": BARS,
    "font": FONTS,
    "switch": FONT_SWITCHES,
    "skip": {"": IGNORED},
    "letter": {letter: letter for letter in ascii_letters}
    | {
        letter: " ".join([*(f"\\{name} \\up{name}" for name in names.split()), letter])
        for letter, names in GREEK.items()
    }
    | {"i": r"i \imath", "j": r"j \jmath", "Δ": r"\Delta \varDelta Δ ∆"},
}
SPELLINGS = {text: (kind, value) for kind, table in KINDS.items() for text, value in by_spelling(table).items()}

UNITS = frozenset(
    """m km dm cm mm μm nm pm s ms μs ns min h g kg t N kN J kJ MJ eV keV MeV GeV W kW MW mW kWh V kV mV A mA μA
    Ω kΩ MΩ C μC nC F nF μF pF H mH T Wb Hz kHz MHz GHz Pa kPa MPa atm mmHg cmHg K ℃ mol mmol L mL ml rad dB cal kcal
    """.split()  # noqa: SIM905
)
