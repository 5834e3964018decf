// The panel beside a conversation.

const copy = document.getElementById("copy");
const command = document.getElementById("command");
if (copy && command) {
  copy.hidden = false;
  copy.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(command);
    copy.textContent = await navigator.clipboard.writeText(command.textContent).then(() => "Copied", () => "Selected");
  });
}
