"""This module applies the edits that newer clients log in place of a whole list of messages."""

from itertools import takewhile

from ctxscope.wire.json_values import Json, as_objects, as_text, as_texts


def applied(records_by_id: dict[str, Json], patch: Json) -> list[Json]:
    """Return the messages after a `$patch`: its updates, then its removals, then its order."""
    records = dict(records_by_id)
    updates = as_objects(patch.get("updates"))
    for update in [patch, *updates] if "id" in patch else updates:
        if (id_ := as_text(update.get("id"))) in records:
            records[id_] = _updated(records[id_], update)
    for id_ in as_texts(patch.get("removeIds")):
        records.pop(id_, None)
    for id_ in as_texts(patch.get("orderIds")):
        if id_ in records:
            records[id_] = records.pop(id_)
    return list(records.values())


def rewound(records_by_id: dict[str, Json], first_dropped: str) -> dict[str, Json]:
    if first_dropped not in records_by_id:
        return {}
    return dict(takewhile(lambda pair: pair[0] != first_dropped, records_by_id.items()))


def _updated(record: Json, update: Json) -> Json:
    changes = {"content": update["content"]} if "content" in update else {}
    results = {as_text(c.get("id")): c.get("result") for c in as_objects(update.get("toolCalls"))}
    if results:
        changes["toolCalls"] = [
            call | {"result": results[id_]} if (id_ := as_text(call.get("id"))) in results else call
            for call in as_objects(record.get("toolCalls"))
        ]
    return record | changes
