import random

import pytest

from annotation.formats import InputError, latex, latex_expansion
from tests.support.manuscripts import marks_of, read_with, sections_of, texts_of


def read(text, **siblings):
    return read_with(latex, text, "main.tex", siblings=siblings.get("files"))


def sentences(text, **siblings):
    return texts_of(read(text, **siblings)[0])


def refusal(text, **siblings):
    with pytest.raises(InputError) as caught:
        read(text, **siblings)
    return str(caught.value)


PAPER = r"""\documentclass[11pt]{article}
\usepackage{amsthm} \newtheorem{definition}{Definition}[section]
\title{On \emph{Rings}\thanks{Funded.}\\ and Fields}
\author{A. N\"other\inst{1} \\ Erlangen \and B. Artin, C. Hasse}
\date{May 1921} \journal{Annals}
\begin{document}
\maketitle
\begin{abstract} We study rings. \end{abstract}
\keywords{rings; ideals}
\section[Short]{Rings over $k$}\label{sec:rings}
\begin{definition}[Ring] A \emph{ring}\footnote{Not a \textbf{rng}.} is a set. It has a unit.\end{definition}
\begin{thebibliography}{9} \bibitem{a} Somebody. A book. \end{thebibliography}
\appendix \section*{Proofs} They are short.
\end{document}
Notes to self.
"""


def test_a_paper_keeps_its_title_metadata_sections_and_emphasis():
    document, notes = read(PAPER)
    assert document.title == "On Rings and Fields"
    assert document.metadata == {
        "year": 1921,
        "venue": "Annals",
        "categories": ["rings", "ideals"],
        "authors": ["A. Nöther", "B. Artin", "C. Hasse"],
    }
    assert texts_of(document) == [
        "We study rings.",
        "A ring is a set.",
        "It has a unit.",
        "Not a rng.",
        "They are short.",
    ]
    assert sections_of(document) == ["Abstract", *["Rings over $k$"] * 3, "Proofs"]
    assert [sentence.paragraph for sentence in document.sentences] == [0, 1, 1, 2, 3]
    assert marks_of(document) == [("ring", "italic"), ("rng", "bold")]
    assert notes == ["main.tex: not read as sentences: reference lists (1)"]


@pytest.mark.parametrize(
    "saved", [PAPER.replace("\n", "\r\n").encode("utf-8-sig"), PAPER.replace("\n", "\r").encode("utf-16")]
)
def test_encoding_and_line_ends_change_nothing(saved):
    assert read(saved) == read(PAPER)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            r"G\"odel, Erd\H{o}s, na\"\i ve, \c Cech, \'{E}, Gau\ss{} and \O re.",
            "Gödel, Erdős, naïve, Çech, É, Gauß and Øre.",
        ),
        (r"A ``big'' step---pages 1--2 cost~\$5 \& 10\%.", "A “big” step—pages 1–2 cost $5 & 10%."),
        ("A long% not this\n   word, and\n% nor this\nmore.", "A longword, and more."),
        (
            r"Run \verb|a%b{| or \texttt{--x} at \url{http://a.org/~b%20c}.",
            "Run a%b{ or --x at http://a.org/~b%20c.",
        ),
        (r"See \href{http://a.org/#b%20}{the site} {\color{red}now}.", "See the site now."),
        (
            r"As \citet{a} say in \S\ref{b} \citep[GP;][p.~2]{c}.",
            "As [citation] say in §[ref] (GP; [citation], p. 2).",
        ),
        (r"It is \SI{3}{\kilo\metre\per\second} fast.", "It is 3 km/s fast."),
        (r"\vskip-3.5pt \parindent=0pt \setlength{\parskip}{1em} In two steps.", "In two steps."),
        (r"Keep \iffalse not \ifx a b \fi this \else that \fi one $a \iff b$.", r"Keep that one $a \iff b$."),
        (r"\newif\ifdraft \drafttrue A \ifdraft draft\else final\fi{} text.", "A draft text."),
        (r"\def\v{2}A \ifnum\v>1 late\else early\fi{} \ifx\no\undefined one\fi.", "A late one."),
        (r"\newtoggle{long}\toggletrue{long}A \iftoggle{long}{long}{short} one.", "A long one."),
        ("A \x1b[32mgreen\x1b[0m word.", "A green word."),
        ("A \\begin{comment} $ { \\end{comment} text.", "A text."),
    ],
)
def test_text_is_as_it_would_be_printed(source, expected):
    assert sentences(source) == [expected]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\newcommand{\R}{\mathbb{R}} Take $x\in\R^n$.", r"Take $x\in\mathbb{R}^n$."),
        (r"\newcommand\nm[2][2]{\|#2\|_{#1}} Take $\nm x + \nm[p]{y}$.", r"Take $\|x\|_{2} + \|y\|_{p}$."),
        (r"\def\pair(#1,#2){\langle#1;#2\rangle} Take $\pair(a,b)$.", r"Take $\langle a;b\rangle$."),
        (r"\DeclareMathOperator*{\am}{argmin} Take $\am_x$.", r"Take $\operatorname*{argmin}_x$."),
        (r"\DeclarePairedDelimiter\abs{|}{|} Take $\abs*{x}$.", r"Take $\left|x\right|$."),
        (r"\let\old\phi \let\phi\varphi Take $\old,\phi$.", r"Take $\phi,\varphi$."),
        (r"\let\b\textbf \renewcommand\textbf[1]{\b{#1!}} Take \textbf{it} now.", "Take it! now."),
        (r"\def\a{x}\edef\a{\a y}\providecommand\a{z} Take \a.", "Take xy."),
        (r"\def\make#1{\def#1##1{(##1)}}\make\p Take \p{it}.", "Take (it)."),
        (r"\NewDocumentCommand\f{O{1} m}{#2_#1} Take $\f{x}\f[2]y$.", "Take $x_1y_2$."),
        (r"\def\x{\ensuremath{x}\xspace} Take \x and \x, or $2\x$.", "Take $x$ and $x$, or $2x$."),
        (r"\def\x{\ifmmode x\else$x$\fi} Take \x{} or $\x$.", "Take $x$ or $x$."),
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}} So \be a=b \ee holds.", "So $a=b$ holds."),
        (r"\newenvironment{eq}[1]{\[#1=}{\]} So \begin{eq}{a}b\end{eq} holds.", "So $a=b$ holds."),
        (r"\renewcommand\section{\@startsection{a}{1}}\section{One} Take it.", "Take it."),
        (r"\newcommand\hide[1]{} Take \hide{not this}it.", "Take it."),
    ],
)
def test_macros_are_expanded_in_prose_and_formulae(source, expected):
    assert sentences(source) == [expected]


@pytest.mark.parametrize(
    ("source", "tex"),
    [
        (r"$$a \over b$$", r"a \over b"),
        ("\\[ a % why\n + b \\]", "a + b"),
        (r"\begin{equation}\label{e} a \tag{1}\end{equation}", "a"),
        (
            r"\begin{eqnarray*}a &=& b\nonumber\\ c &=& d\\\end{eqnarray*}",
            r"\begin{aligned} a &= b\\ c &= d \end{aligned}",
        ),
        (r"\begin{gather}a\\b\end{gather}", r"\begin{gathered} a\\b \end{gathered}"),
        (r"\[a \mbox{ if $b$, by \eqref{e}}\]", r"a \text{ if \(b\), by \text{[ref]}}"),
        (r"\[\begin{array}{@{}cp{2cm}}a&b\end{array}\]", r"\begin{array}{cl}a&b\end{array}"),
    ],
)
def test_a_displayed_formula_is_one_token_of_its_sentence(source, tex):
    document, _ = read(f"We have\n\n{source}\n\nwhere all is real. Done.")
    [formula] = document.formulae
    assert (formula.tex, formula.display, formula.sentence) == (tex, True, 0)
    assert document.sentences[0].words[formula.token] == f"${tex}$"
    assert texts_of(document) == [f"We have ${tex}$ where all is real.", "Done."]


def test_floats_and_code_stay_out_of_the_sentence_that_they_interrupt():
    document, notes = read(
        r"""The mass $m$ \begin{table}[h]\caption{All masses.}
        \begin{tabular}{>{$}c<{$}} Mass & $M$ \\ \end{tabular}\end{table}
        \begin{figure}\begin{tikzpicture}\node at ($(a)$) {Here};\end{tikzpicture} Inside.\end{figure} is
        small.
        Typing \begin{verbatim} \end{table} $ \end{verbatim} prints it. \texttt{numpy} is not needed."""
    )
    assert texts_of(document) == [
        "The mass $m$ is small.",
        "Typing [code] prints it.",
        "numpy is not needed.",
        "All masses.",
    ]
    assert [(formula.tex, formula.token) for formula in document.formulae] == [("m", 2), ("M", None)]
    assert notes == ["main.tex: not read as sentences: code listings (1), figures (1), tables (1)"]


def test_items_are_sentences_and_keep_the_labels_that_are_words():
    assert sentences(
        r"""We need \begin{itemize}\item[(a)] a set \item[Ring] A set with sums. \item[$k$] is a field.
        \end{itemize} That is all."""
    ) == ["We need", "a set", "Ring: A set with sums.", "$k$ is a field.", "That is all."]


def test_files_are_included_from_the_folders_in_which_tex_looks():
    files = {
        "defs.sty": r"\RequirePackage{more}\newcommand\G{group}\def\cite#1{no} Not text. \def\open{",
        "more.sty": r"\renewcommand\H{field}",
        "parts/a.tex": r"A \G{} is one. \input parts/b \endinput Not this.",
        "parts/b.tex": r"A \H{} is two \cite{x}.",
        "sub.tex": r"\documentclass[main]{subfiles}\begin{document}This is three.\end{document}",
        "far/c.tex": r"\input{d}",
        "far/d.tex": "This is four.",
        "d.tex": "This is wrong.",
    }
    main = r"\usepackage{amsmath,defs}\include{parts/a} \subfile{sub} \import{far/}{c} This is five."
    document, notes = read(main, files=files)
    assert texts_of(document) == [
        "A group is one.",
        "A field is two [citation].",
        "This is three.",
        "This is four.",
        "This is five.",
    ]
    assert notes == [
        "main.tex, line 1: took no more macros from defs.sty: "
        "defs.sty, line 1: the argument that begins here has no closing }"
    ]


def test_what_is_skipped_is_reported_with_its_own_file_and_line():
    files = {
        "a.tex": "Second.\n\n\\input{main}\n\\input{/etc/hostname}\nA \\odd{word} costs $5.\n\n\\iffalse No."
    }
    document, notes = read("First.\n\\input{a}\nThird.", files=files | {"main.tex": ""})
    assert texts_of(document) == ["First.", "Second.", "A word costs $5.", "Third."]
    assert notes == [
        r"a.tex, line 3: skipped \input{main}: that file is including itself",
        r"a.tex, line 4: skipped \input{/etc/hostname}: no such file was uploaded with this one",
        "a.tex, line 5: the formula that $ opens is not closed; kept as text",
        r"a.tex, line 7: skipped the rest of the file, since \iffalse has no \fi",
        r"a.tex, line 5: left out the unknown command \odd, and kept any text in its braces",
    ]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\def\a{\a}\a", r"\a expands past the limit of 100,000 tokens"),
        (r"\def\a#1{\a{#1#1}}\a x", r"\a expands past the limit of 100,000 tokens"),
        (r"\newenvironment{a}{\begin{a}}{}$\begin{a}$", "expands past the limit"),
        (r"\def\a{x}" + r"\edef\a{\a\a}" * 40, "past the limit"),
        ("{" * 101, "nested deeper than the limit of 100"),
        (r"\footnote{" * 101, "nested deeper than the limit of 100"),
        (r"\begin{equation} a", r"\begin{equation} has no \end{equation}"),
        (r"\begin{verbatim} a", r"\begin{verbatim} has no \end{verbatim}"),
        (r"\label{a", "has no closing }"),
        ("$" + "x+" * 10_001 + "$", "longer than the limit"),
    ],
    ids=range(10),
)
def test_bad_source_is_refused_with_file_and_line(source, cause):
    message = refusal(r"\input{part}", files={"part.tex": f"Fine.\n\n{source}"})
    assert message.startswith("part.tex, line 3: ")
    assert cause in message


def test_inclusion_is_limited(monkeypatch):
    chain = {f"{n}.tex": rf"\input{{{n + 1}}}" for n in range(30)}
    assert "deeper than the limit of 20" in refusal(r"\input{0}", files=chain)
    doubling = {f"{n}.tex": rf"\input{{{n + 1}}}" * 2 for n in range(15)}
    assert "limit of 1,000" in refusal(r"\input{0}", files=doubling)
    monkeypatch.setattr(latex_expansion, "MAX_CHARACTERS", 100)
    assert "limit of 100 characters" in refusal(r"\input{a}\input{a}", files={"a.tex": "word " * 10})
    monkeypatch.setattr(latex_expansion, "MAX_TOKENS_OF_ALL_MACROS", 10)
    assert "10 tokens in all" in refusal(r"\def\a{x y}\a \a \a")


def test_a_preamble_alone_says_what_it_lacks():
    assert r"no \begin{document}" in refusal(r"\documentclass{article} Text.")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAPER, True),
        (r"\input{preamble} 5\% \begin{document}", True),
        (r"% \documentclass{article}\begin{document}", False),
        (r"Write \verb|\begin{document}| or \begin{verbatim}\begin{document}\end{verbatim}", False),
        (r"\documentclass[../main]{subfiles}\begin{document}", False),
        (r"\documentclass{standalone}\begin{document}", False),
    ],
    ids=range(6),
)
def test_main_files_are_told_from_parts(text, expected):
    assert latex.is_main(text) is expected


def test_any_soup_of_commands_is_read_or_refused():
    pieces = r"""{ } [ ] $ $$ \[ \] \( # #1 & \\ % word A . \def \a \let \newcommand
        \newenvironment \begin \end
        {a} {table} {align} {abstract} {document} \item \footnote \section \emph \cite \ifx \ifnum \else \fi
        \verb \"
        \input \import \ensuremath \text \author \caption \endgroup \begingroup \edef \si \newif"""
    chance = random.Random(1)
    formulae = 0
    for _ in range(200):
        try:
            document, _ = read(" ".join(chance.choices([*pieces.split(), "\n\n"], k=25)))
        except InputError:
            continue
        for formula in document.formulae:
            if formula.token is not None:
                formulae += 1
                assert document.sentences[formula.sentence].words[formula.token] == f"${formula.tex}$"
    assert formulae
