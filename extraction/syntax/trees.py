"""A parse as a tree: each token's dependents, its depth, and the stretch that it governs."""

from annotation.text.documents import Range
from extraction.syntax.parses import ROOT, Parse


class Tree:
    def __init__(self, parse: Parse) -> None:
        size = len(parse.heads)
        self.children: list[list[int]] = [[] for _ in range(size)]
        self.depths = [0] * size
        self.spans: list[Range] = [(index, index + 1) for index in range(size)]
        top_down: list[int] = []
        for index, head in enumerate(parse.heads):
            (top_down if head == ROOT else self.children[head]).append(index)
        for index in top_down:
            for child in self.children[index]:
                self.depths[child] = self.depths[index] + 1
                top_down.append(child)
        for index in reversed(top_down):
            if (head := parse.heads[index]) != ROOT:
                own, above = self.spans[index], self.spans[head]
                self.spans[head] = (min(own[0], above[0]), max(own[1], above[1]))
