// Each command makes the client log an entry that only its screen or an extension can cause.
export default function (pi) {
  const entries = (context, role) =>
    context.sessionManager.getBranch().filter((entry) => entry.message?.role === role);
  let edits = false;
  pi.registerCommand("edit", { handler: async () => void (edits = true) });
  pi.registerCommand("note", {
    handler: async () => pi.sendMessage({ customType: "note", content: "MARK<note>", display: false }),
  });
  pi.registerCommand("back", {
    handler: async (_, context) =>
      context.navigateTree(entries(context, "user").at(-1).id, { summarize: true }),
  });
  pi.on("agent_before_settle", (_, context) => {
    if (!edits) return;
    edits = false;
    const [first, second] = entries(context, "toolResult");
    const edit = (entry, replacement) => ({ type: "context_edit", targetId: entry.id, replacement });
    return { entries: [edit(first, { content: "MARK<cleared>" }), edit(second, null)] };
  });
}
