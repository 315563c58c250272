"""The pruned tree, laid out from left to right with one row for each leaf."""

from dataclasses import dataclass, field

from reporter import wording
from reporter.records import RunResult, TreeNode
from reporter.report.drawing.palette import Palette, tint

DEEPEST = 3


@dataclass(frozen=True)
class Fork:
    question: str
    depth: int
    row: float  # midway between its answers
    yes: float
    no: float


@dataclass(frozen=True)
class Leaf:
    prediction: str
    note: str
    depth: int
    row: int
    colour: str


@dataclass(frozen=True)
class Diagram:
    heading: str
    caption: str
    forks: list[Fork]
    leaves: list[Leaf]
    kind: str = field(default="tree", init=False)


def tree(result: RunResult, palette: Palette) -> Diagram | None:
    if not (fitted := result.insides.tree):
        return None
    forks: list[Fork] = []
    leaves: list[Leaf] = []

    def place(node: TreeNode, depth: int) -> float:
        if node.question and node.yes and node.no and depth < DEEPEST:
            yes, no = place(node.yes, depth + 1), place(node.no, depth + 1)
            forks.append(Fork(node.question, depth, (yes + no) / 2, yes, no))
            return (yes + no) / 2
        note = wording.count(node.rows, "row")
        if node.leaves > 1:
            note += f", {node.leaves:,} leaves"
        colour = tint(palette.legible_accent, 0.05 + 0.3 * min(max(node.strength, 0), 1))
        leaves.append(Leaf(node.prediction, note, depth, len(leaves), colour))
        return len(leaves) - 1

    place(fitted.root, 0)
    if not forks:
        caption = "In the fold that is drawn, no question was left after pruning."
        return Diagram("The decision tree found no question worth asking", caption, forks, leaves)
    size = wording.count(fitted.root.leaves, "leaf", "leaves")
    caption = f"Read from the left to the answer on the right. One fold's tree, with {size}"
    if fitted.root.leaves > len(leaves):
        caption += f" and {fitted.depth} levels; only its first questions are drawn"
    heading = f"The decision tree first asks whether {wording.shorten(forks[-1].question, 60)}"
    return Diagram(heading, f"{caption}.", forks, leaves)
