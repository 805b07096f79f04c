// Runs after the page's own script, and replaces the page by what it has seen.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const row = (column, text) => all(`[data-name=${column}] .row`).find((it) => it.textContent.includes(text));
  const word = (text) => text.trim().split(" ")[0];
  const lit = (column) => texts(`[data-name=${column}] .linked`);
  const bounds = (selector) => all(selector).map((element) => element.getBoundingClientRect());
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const seen = ["", "PROBE"];
  const see = (what, value) => seen.push(`${what}: ${[value].flat().join(" ")}`);

  window.onload = () => {
    see("injected", Boolean(window.injected || document.querySelector("#injected")));
    see("name as text", Boolean(row("instructions", "@<\/script><img id=injected") && row("source", "<svg id=injected")));
    see("columns", all("[data-name]").map((column) => column.dataset.name));
    see("side by side", bounds("[data-name]").every((it, _, [first]) => it.top === first.top && it.width > 100));
    see("at first", texts("#account")[0].split(" ", 2));

    click(row("instructions", "madd"));
    see("madd lights the lines", lit("source").map(word));
    see("madd lights in import", lit("import").map((text) => text.split('"')[1]));
    see("madd is explained", texts("#account")[0].includes("chooses neon.madd"));
    see("its graph", word(document.querySelector("#graphs").value));
    see("its class", [...new Set(texts(".focus .node").map(word))]);
    see("chosen", texts(".focus .chosen").map(word));
    see("boxes overlap", bounds(".class rect").some((a, _, boxes) => boxes.some((b) => meet(a, b))));
    click(all(".class").at(-1));
    see("after a click on a leaf", all(".class").length);

    click(row("source", "math.ctlz"));
    see("line 5 lights", lit("instructions").map(word));
    all("#toggles input")[0].click();
    see("import hidden", bounds("[data-name=import]")[0].width === 0);
    document.documentElement.textContent = seen.join("\n") + "\n";
  };
}
