// The PDF's design, as a pandoc template.

#let title = $title$
#let fields = ($for(fields)$($it.name$, $it.text$), $endfor$)
#let fallbacks = json(bytes(sys.inputs.fallbacks))

#let lang = "$lang$".split("-").first()

// Chinese has its own quotation marks, and wants more room between lines. Its serif fonts may have
// no bold, so bold is set in the first fallback, which is sans-serif.
#let is-han = "$kind$".contains(regex("\\p{Han}"))
#let latin = if is-han { (name: "Libertinus Serif", covers: "latin-in-cjk") } else { "Libertinus Serif" }
#let bold-fonts = (latin, ..fallbacks.slice(1), ..fallbacks)
#let airy = if is-han { 0.28em } else { 0em }

#let accent = rgb("#1b4a73")
#let muted = luma(95)
#let hairline = 0.4pt + luma(190)
#let horizontalrule = line(length: 100%, stroke: hairline)
#let divider() = horizontalrule
#let run-in(body) = block(sticky: true, above: 1em + 2 * airy, below: 0.6em + airy, body)

#set document(title: title, date: none)
#set page(paper: "a4", margin: (x: 2.25cm, top: 2.5cm, bottom: 2.2cm))
#set text(font: (latin, .."$serif$".split(", "), ..fallbacks), size: 10.5pt, lang: lang)
#show selector.or(strong, heading, table.cell.where(y: 0), outline.entry.where(level: 1)): set text(font: bold-fonts)
#set par(justify: true, leading: 0.62em + airy, spacing: 1.05em + airy)
#set list(indent: 0.8em)
#set enum(indent: 0.8em)
#show link: set text(accent)
#show quote.where(block: true): set block(spacing: 0.9em + airy)
#show quote.where(block: true): it => block(
  stroke: (left: 2pt + accent.lighten(65%)), inset: (left: 1em, y: 0.3em), it.body,
)

#show heading: set text(accent, weight: "semibold", hyphenate: false)
#show heading: set par(justify: false)
#show heading: set block(above: 1.4em + airy, below: 0.75em + airy)
#show heading.where(level: 1): set text(16pt)
#show heading.where(level: 2): set text(12.5pt)
#show heading: it => {
  let words = it.body
  if it.numbering != none { words = counter(heading).display(it.numbering) + h(0.7em) + words }
  if it.level > 1 { return block(sticky: true, words) }
  block(sticky: true, width: 100%, stroke: (bottom: hairline), inset: (bottom: 0.45em), words)
}

// An appendix has prose to be read, so only its listings and small headings stand closer.
#let appendix(body) = {
  show raw.where(block: true): set block(spacing: 6pt)
  show quote.where(block: true): set block(sticky: true) // a question stays with its code
  show heading.where(level: 3): set block(above: 1.3em + airy, below: 0.6em + airy)
  body
}

#show math.equation: set text(font: ("New Computer Modern Math", .."$serif$".split(", "), ..fallbacks))
#set math.mat(column-gap: 0.9em, row-gap: 0.3em)
// A formula does not wrap, so one that is too wide is shrunk.
#show math.equation.where(block: true): it => layout(space => {
  let excess = measure(it).width / space.width
  if excess <= 1 { return block(width: 100%, it) }
  scale(100% / excess, reflow: true, box(width: measure(it).width, it))
})

#show raw: set text(font: ("DejaVu Sans Mono", ..fallbacks))
#show raw.where(block: true): set text(7.4pt) // a hundred columns fit
#show raw.where(block: true): set par(justify: false, leading: 0.5em + airy / 2)
#show raw.where(block: true): set block(width: 100%, fill: luma(247), inset: 5pt, radius: 2pt)
// A listing as short as a solver stays on one page. A longer one starts where it stands.
#show raw.where(block: true): it => {
  let is-long = it.lines.len() > 25
  set block(sticky: false) if is-long
  block(breakable: is-long, it)
}
// A long run with no space in it may break anywhere, rather than leave the page.
#show raw: it => { show regex("\\S{70,}"): run => run.text.clusters().map(box).join(); it }

#show regex("(Figure|Table|图|表) [0-9]+"): box // a citation stays on one line
#set figure(numbering: none, gap: 0.7em) // the captions come numbered
#show figure: set block(above: 1.2em, below: 1.3em)
#show figure.caption: it => block(inset: (x: 1.5em), above: 0pt, below: 0pt, sticky: it.position == top, {
  set text(9.5pt)
  show strong: set text(accent)
  align(left, it.body)
})
#show figure.where(kind: table): set block(breakable: true)
#show figure.where(kind: table): set figure.caption(position: top)

#set table(
  inset: (x: 0.65em, y: 0.4em),
  stroke: (_, y) => (top: if y == 1 { 0.5pt + accent } else { 0pt }),
  fill: (_, y) => if y > 0 and calc.even(y) { accent.lighten(95%) },
)
#show table: set text(9pt, number-width: "tabular")
#show table: set par(justify: false)
#show table.cell: set align(left)
#show table.cell.where(y: 0): set text(accent, weight: "semibold")
#show table: it => layout(space => block(
  stroke: (y: 0.9pt + accent),
  inset: (y: 0.45pt), // or a shaded last row would cover half of the rule
  breakable: measure(it, width: space.width).height > 8cm,
  it,
))

// The cover shows the lab in brief: a sine, noisy points, and the polynomial through them all.
#let ornament(width, height) = {
  let at(x, y) = (x * width, (0.74 - 0.135 * y) * height)
  let graph(f, stroke) = place(top + left, curve(
    stroke: stroke,
    curve.move(at(0, f(0))),
    ..range(1, 501).map(i => curve.line(at(i / 500, f(i / 500)))),
  ))
  let truth(x) = calc.sin(2 * calc.pi * x)
  let xs = range(10).map(i => (i + 0.5) / 10)
  let noise = (0.1, -0.16, 0.15, -0.08, 0.13, -0.14, 0.12, -0.13, 0.16, -0.06)
  let ys = xs.zip(noise).map(((x, e)) => truth(x) + e)
  let through-all(x) = xs.zip(ys).map(((a, y)) => {
    y * xs.filter(b => b != a).map(b => (x - b) / (a - b)).product()
  }).sum()
  box(width: width, height: height, clip: true, {
    graph(through-all, 0.9pt + rgb("#f0b45a"))
    graph(truth, 1.6pt + white)
    for (x, y) in xs.zip(ys) {
      let (dx, dy) = at(x, y)
      let point = circle(radius: 3pt, fill: accent, stroke: 1pt + white)
      place(top + left, dx: dx - 3pt, dy: dy - 3pt, point)
    }
  })
}

#page(margin: 0pt, {
  set par(justify: false)
  set text(hyphenate: false)
  block(width: 100%, height: 17cm, fill: accent, below: 0pt, {
    place(bottom, ornament(21cm, 17cm))
    pad(x: 2.6cm, top: 3.4cm, {
      text(11pt, accent.lighten(70%), tracking: 0.22em)[#upper[$kind$]]
      block(above: 0.9cm, text(32pt, white, font: bold-fonts, weight: "semibold", par(leading: 0.5em, title)))
    })
  })
  pad(x: 2.6cm, top: 1.7cm, {
    block(below: 1cm, text(12pt)[$abstract$])
    grid(
      columns: (3.2cm, 1fr), inset: (y: 0.32cm), align: horizon, stroke: (bottom: hairline),
      ..fields.map(((name, value)) => (text(muted, name), text(13pt, value))).flatten(),
    )
  })
})

#set page(
  numbering: "1",
  header: context {
    let sections = query(heading.where(level: 1))
    let begun = sections.filter(it => it.location().page() < here().page())
    let new = sections.filter(it => it.location().page() == here().page())
    let section = new.at(0, default: begun.at(-1, default: none))
    if section != none { text(9pt, muted)[#title #h(1fr) #section.body] }
  },
  footer: context align(center, text(9.5pt, muted, counter(page).display())),
)

#show outline.entry: it => { show link: set text(black); it }
#show outline.entry.where(level: 1): set block(above: 1em)
#show outline.entry.where(level: 1): set text(weight: "semibold")
#set outline.entry(fill: text(luma(160), weight: "regular", repeat(gap: 0.3em)[.]))

#[
#set heading(outlined: false, bookmarked: true)
$front$
]

// The contents move whole to the next page, if that is enough to keep them together.
#let contents = outline(title: [$contents$], depth: 2, indent: 1.4em)
#v(2.4em, weak: true)
#layout(space => block(breakable: measure(contents, width: space.width).height > space.height, contents))
#pagebreak()

$body$
