/** Hand bytes to the browser as a file. The link is in the document when clicked, since VS Code sees no other. */
function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  const link = Object.assign(document.createElement("a"), { href, download: name, hidden: true });
  document.body.append(link);
  link.click();
  link.remove();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
