from ctxscope.agents.claude_code.planning.plan import ClaudePlan
from ctxscope.agents.planning import Assumptions, FirstInput
from ctxscope.model.enums import Kind
from ctxscope.workspace.tree import Tree


def plan_of(directory, model="claude-opus-5-5", **options):
    return ClaudePlan(Tree.around(directory, **options), directory, model, Assumptions())


def segments(plan, *reads):
    return [s for message in plan.messages(FirstInput(reads=reads)) for s in message.segments]


def loaded(plan):
    return [s.path for s in segments(plan) if s.kind is Kind.INSTRUCTIONS]


def injected(plan, *reads):
    return [s.path for s in segments(plan, *reads) if s.kind is Kind.RULES]


def causes(plan):
    return [(note.path, note.cause) for note in plan.issues]


def rule(paths, body="Rule."):
    return f"---\npaths: {paths}\n---\n{body}\n"


def skill(description, body="Body."):
    return f"---\ndescription: {description}\n---\n{body}\n"
