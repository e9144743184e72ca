-- A pandoc filter. It lays out the cover, the figures and the sections.

local stringify = pandoc.utils.stringify
local is_typst = FORMAT == "typst"
local is_word = FORMAT == "docx"

local function styled(style, inlines)  -- a paragraph in one of docx/styles.xml's styles
  return pandoc.Div(pandoc.Para(inlines), { ["custom-style"] = style })
end

local function word(xml) return pandoc.RawInline("openxml", xml) end

local function typst(code) return pandoc.RawInline("typst", code) end

-- Raw HTML would be dropped from the PDF, so it becomes pandoc's own elements.

local styles = {
  b = pandoc.Strong, strong = pandoc.Strong, i = pandoc.Emph, em = pandoc.Emph,
  u = pandoc.Underline, sub = pandoc.Subscript, sup = pandoc.Superscript,
  code = function(content) return pandoc.Code(stringify(content)) end,
}

local function read_html(text)  -- the empty table is all the files that it may read
  return pandoc.read(text, "html+tex_math_dollars", nil, {}).blocks
end

-- Python marks captions and the cover's lines with tags such as <labkit-fig>. Each becomes a span.

local function is_mark(inline, name)
  return inline and inline.t == "Span" and inline.classes:includes("labkit-" .. name)
end

local function inline_html(inlines)
  local open = { pandoc.Inlines {} }
  for _, inline in ipairs(inlines) do
    local raw = inline.t == "RawInline" and inline.text or nil
    local slash, tag = (raw or ""):match("^<(/?)(%a+)")
    if tag == "labkit" then
      open[#open]:insert(pandoc.Span({}, { class = raw:sub(2, -2) }))
    elseif tag == "img" then
      open[#open]:extend(pandoc.utils.blocks_to_inlines(read_html(raw)))
    elseif styles[tag] and slash == "" then
      table.insert(open, pandoc.Inlines {})
    elseif styles[tag] and #open > 1 then
      local content = table.remove(open)
      open[#open]:insert(styles[tag](content))
    elseif tag == "br" then
      open[#open]:insert(pandoc.LineBreak())
    elseif not raw then
      open[#open]:insert(inline)
    elseif tag ~= "span" then  -- which only shields a dollar sign
      open[#open]:insert(pandoc.Str(raw))
    end
  end
  for index = 2, #open do open[1]:extend(open[index]) end
  return open[1]
end

-- A DataFrame gives its index's name a row of its own, which on paper would read as a row of data.

local function is_blank(cell) return stringify(cell.contents) == "" end

local function with_index_named_above(grid)
  local rows = grid.head.rows
  if FORMAT == "html" or #rows < 2 then return nil end
  local above, names = rows[#rows - 1].cells, rows[#rows].cells
  if #above ~= #grid.colspecs or #names ~= #grid.colspecs then return nil end
  for column, name in ipairs(names) do
    if not (is_blank(name) or is_blank(above[column])) then return nil end
  end
  for column, name in ipairs(names) do
    if not is_blank(name) then above[column] = name end
  end
  rows:remove()
  return grid
end

local function block_html(raw)
  local blocks = read_html(raw.text):walk { Table = with_index_named_above }
  if #blocks == 1 and blocks[1].t == "Plain" then return pandoc.Para(blocks[1].content) end
  return blocks
end

-- The file stands alone: it fetches no picture, and links only to itself and to the web.

local headings = {}

local function note_heading(heading) headings["#" .. heading.identifier] = heading.level > 1 end

local function link(element)
  local target = element.target
  if not (headings[target] or target:match("^https?://.") or target:match("^mailto:.")) then
    return element.content
  end
end

-- How labkit.plots.figure notes, inside a PNG, the panels that picture.js may wrap.
local GRID = 'labkit%-grid\0(data%-width="(%d+)" data%-columns="(%d+)" data%-panels="%d+")'
local has_panels = false

local function image(element)
  if not element.src:match("^figures/labkit%-") then return pandoc.Str(element.src) end
  local kind, content = pandoc.mediabag.fetch(element.src)
  local grid, width, columns = content:match(GRID)
  if FORMAT == "html" then element.src = pandoc.mediabag.make_data_uri(kind, content) end
  if not grid or element.attributes.width then return element end
  if FORMAT == "html" then
    has_panels = true
    element.attributes.width = width
    return { element, pandoc.RawInline("html", "<labkit-figure " .. grid .. "></labkit-figure>") }
  end
  element.attributes.width = columns == "1" and "50%" or "100%"  -- so all labels print as large
  return element
end

-- On paper, a picture with no width of its own takes a quarter of the page, or a third if it is large.

local TEXT_WIDTH, QUARTER, THIRD = 16.5, 6.8, 8  -- in centimetres

local function shrunk(picture)
  if FORMAT == "html" or picture.attributes.width then return nil end
  local _, content = pandoc.mediabag.fetch(picture.src)
  local is_known, size = pcall(pandoc.image.size, content)
  if not is_known then return nil end
  local natural = 2.54 * size.height / size.dpi_vert
  if natural <= QUARTER then return nil end
  local height = math.min(math.max(natural / 2, QUARTER), THIRD)
  local share = height * size.width / size.height / TEXT_WIDTH
  picture.attributes.width = ("%.1f%%"):format(100 * math.min(share, 1))
  return picture
end

local function with_small_pictures(block) return block:walk { Image = shrunk } end

-- A figure's caption follows its picture. A table's comes before it, or before printed text.

local function caption_of(block, kind)
  if block and block.t == "Para" and is_mark(block.content[1], kind) then
    return pandoc.Inlines { table.unpack(block.content, 2) }
  end
end

local function figures(blocks)
  local joined = pandoc.Blocks {}
  for index, block in ipairs(blocks) do
    local last = joined[#joined]
    local under, above = caption_of(block, "fig"), caption_of(blocks[index - 1], "tbl")
    if under and last and last.t == "Para" then
      joined[#joined] = pandoc.Figure(pandoc.Plain(last.content), { pandoc.Plain(under) })
    elseif above and block.t == "Table" then
      local own = pandoc.utils.blocks_to_inlines(block.caption.long)
      block.caption.long = { pandoc.Plain(above .. { pandoc.Space() } .. own) }
      joined[#joined] = block
    else
      local caption = under or caption_of(block, "tbl")
      joined:insert(caption and pandoc.Para(caption) or block)
    end
  end
  return joined
end

-- A paragraph that is all bold, or bold then italic, labels the next block, and stays on its page.

local function is_label(paragraph)
  local runs = paragraph.content:filter(function(run) return run.t ~= "Space" end)
  local shape = table.concat(runs:map(function(run) return run.t end), " ")
  return shape == "Strong" or shape == "Strong Emph"
end

local function label(paragraph)
  if not is_label(paragraph) then return nil end
  if is_word then return styled("Label", paragraph.content) end
  if is_typst then return pandoc.Plain({ typst("#run-in[") } .. paragraph.content .. { typst("]") }) end
end

-- A line that starts in bold, as the checker's verdict does, stays on the page of the listing above.

local function starts_bold(block)
  return block and block.t == "Para" and #block.content > 0 and block.content[1].t == "Strong"
end

local function kept_with_verdicts(blocks)
  if not is_typst then return nil end
  for index = #blocks, 1, -1 do
    if blocks[index].t == "CodeBlock" and starts_bold(blocks[index + 1]) then
      blocks:insert(index + 1, pandoc.RawBlock("typst", "]"))
      blocks:insert(index, pandoc.RawBlock("typst", "#[#set block(sticky: true)"))
    end
  end
  return blocks
end

-- Word would draw a quotation's bar beside only part of an algorithm, which has a label and a list.

local function unbarred(quote)
  local function is_list(block) return block.t == "BulletList" or block.t == "OrderedList" end
  if is_word and quote.content:find_if(is_list) and quote.content[1].t == "Div" then return quote.content end
end

-- The number that starts a section's heading is set apart from its words.

local function numbered(heading)
  local number = stringify(heading.content[1] or ""):match("^%d[%d.]*$")
  if is_word or not number or heading.level > 3 or #heading.content < 3 then return nil end
  local words = pandoc.Inlines { table.unpack(heading.content, 3) }
  if not is_typst then
    heading.content = { pandoc.Span(number, { class = "number" }), pandoc.Space() } .. words
    return heading
  end
  local call = ('#heading(level: %d, numbering: (..) => "%s")['):format(heading.level - 1, number)
  return pandoc.Plain({ typst(call) } .. words .. { typst(']#label("' .. heading.identifier .. '")') })
end

-- All that comes before the first section is the cover: the title, the fields and any other text.

local function literal(text)
  if not is_typst then return pandoc.Inlines { pandoc.Str(text) } end
  return pandoc.Inlines { typst('"' .. text:gsub('[\\"]', "\\%0") .. '"') }
end

local function field(item)  -- a line that a template adds for itself has no marks, and so no name
  local name, text = pandoc.Inlines {}, pandoc.Inlines {}
  local part = text
  for _, inline in ipairs(pandoc.utils.blocks_to_inlines(item)) do
    if is_mark(inline, "name") then part = name end
    if is_mark(inline, "value") then part = text end
    part:insert(inline)
  end
  return { name = literal(stringify(name)), text = literal(stringify(text)) }
end

local function take_cover(blocks, meta)
  meta.title = literal(stringify(blocks:remove(1)))
  local fields, abstract = pandoc.List(), pandoc.Blocks {}
  while blocks[1] and blocks[1].t ~= "Header" do
    local block = blocks:remove(1)
    if block.t == "BulletList" then
      fields:extend(block.content:map(field))
    else
      abstract:insert(block)
    end
  end
  meta.fields, meta.abstract = fields, abstract
end

-- What comes before the first numbered section is the front, and the contents follow it.
-- An unnumbered section after that starts the appendix, which is set small.

local SECTION = 2  -- the level of a section's heading, under the title

local function is_section(block) return block.t == "Header" and block.level <= SECTION end

local function is_numbered(block) return is_section(block) and stringify(block):match("^%d") end

local function take_front(blocks)
  local front = pandoc.Blocks {}
  local _, first = blocks:find_if(is_numbered)
  for _ = 2, first or 0 do front:insert(blocks:remove(1)) end
  return front
end

-- The headings over listings are too many for the contents, unlike those of further studies.
local function has_listings(blocks, heading)
  for index = heading + 1, #blocks do
    local block = blocks[index]
    if is_section(block) then break end
    if block.t == "CodeBlock" and block.classes:includes("python") then return true end
  end
  return false
end

local function compact_appendix(blocks)
  local start
  for index, block in ipairs(blocks) do
    if is_numbered(block) then
      start = nil
    elseif is_section(block) and not start then
      start = index
    end
  end
  if not start or start == 1 then return end
  local is_source
  for index = start, #blocks do
    local block = blocks[index]
    if is_section(block) then
      is_source = has_listings(blocks, index)
    elseif block.t == "Header" and is_source then
      block.level = math.min(block.level + 1, 6)  -- too small for the contents
    elseif block.t == "Para" and is_word then
      block = styled(is_label(block) and "Appendix Label" or "Appendix Text", block.content)
    end
    blocks[index] = block
  end
  if is_typst then blocks:insert(start, pandoc.RawBlock("typst", "#show: appendix")) end
end

-- Word's contents are a field that comes filled in, so nothing asks to be updated. Only Word knows
-- where its pages will break, so the lines are links, and gain page numbers if the field is updated.

local FIELD_START = [[<w:r><w:fldChar w:fldCharType="begin"/></w:r>
<w:r><w:instrText xml:space="preserve"> TOC \o "1-2" \h \z </w:instrText></w:r>
<w:r><w:fldChar w:fldCharType="separate"/></w:r>]]
local FIELD_END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
local NEW_PAGE = pandoc.RawBlock("openxml", [[<w:p><w:pPr><w:pageBreakBefore/>
<w:spacing w:before="0" w:after="0" w:line="20" w:lineRule="exact"/></w:pPr></w:p>]])

local function word_contents(blocks, title)
  local listed = blocks:filter(function(block) return block.t == "Header" and block.level <= SECTION + 1 end)
  local lines = pandoc.Blocks { styled("TOC Heading", title) }
  for index, heading in ipairs(listed) do
    local words = heading.content:walk { Link = function(inner) return inner.content end }
    local line = pandoc.Inlines { pandoc.Link(words, "#" .. heading.identifier) }
    if index == 1 then line:insert(1, word(FIELD_START)) end
    if index == #listed then line:insert(word(FIELD_END)) end
    lines:insert(styled(is_section(heading) and "toc 1" or "toc 2", line))
  end
  return lines
end

local function word_cover(meta)
  local page = pandoc.Blocks {
    styled("Cover Kind", meta.kind),
    styled("Title", meta.title),
    pandoc.Div(meta.abstract, { ["custom-style"] = "Subtitle" }),
    styled("Cover Gap", { word("<w:r/>") }),
  }
  for _, line in ipairs(meta.fields) do
    page:insert(styled("Cover Field", line.name .. { word("<w:r><w:tab/></w:r>") } .. line.text))
  end
  return page
end

local function arranged(document)
  local meta, blocks = document.meta, document.blocks
  take_cover(blocks, meta)
  local front = take_front(blocks)
  compact_appendix(blocks)
  if is_word then  -- which has no template to place them
    local opening = word_cover(meta) .. { NEW_PAGE } .. front .. word_contents(blocks, meta.contents)
    return pandoc.Pandoc(opening .. { NEW_PAGE } .. blocks, { lang = meta.lang })
  end
  meta.front = front
  meta["has-panels"] = has_panels
  return pandoc.Pandoc(blocks, meta)
end

-- Chinese has no italics, so its emphasis is a colour.

local HAN = "[\xE4-\xE9]" -- the first byte of such a character in UTF-8

local function upright(emphasis)
  if not stringify(emphasis):match(HAN) then return nil end
  if is_typst then return { typst("#text(accent)[") } .. emphasis.content .. { typst("]/**/") } end
  return pandoc.Span(emphasis.content, { class = "upright", ["custom-style"] = "Upright Emphasis" })
end

-- Typst would read a dot or a bracket that follows #strong[…] as more of that call.

local function sealed(element)
  if is_typst then return { element, typst("/**/") } end
end

-- In Word, a short table stays on one page by the style of its rows.

local MOST_ROWS_KEPT = 15  -- a longer table may break across pages

local function style_row(row, style)
  local function in_style(text) return styled(style, text.content) end
  for _, cell in ipairs(row.cells) do
    if #cell.contents == 0 then cell.contents = { pandoc.Plain { word("<w:r/>") } } end
    cell.contents = pandoc.Blocks(cell.contents):walk { Plain = in_style }
  end
end

local function with_styled_rows(grid)
  if not is_word then return nil end
  local body = (grid.bodies[1] or { body = {} }).body
  for _, row in ipairs(grid.head.rows) do style_row(row, "Table Heading") end
  for index, row in ipairs(body) do
    local stays_with_next = index < #body and #body <= MOST_ROWS_KEPT
    style_row(row, stays_with_next and "Table Text Kept" or "Table Text")
  end
  return grid
end

-- Pandoc raises the body's headings to take the title's place, but not the front's.

local function raised_front(meta)
  local function raised(heading)
    heading.level = math.max(heading.level - 1, 1)
    return heading
  end
  meta.front = meta.front and meta.front:walk { Header = raised }
  return meta
end

-- In a page, a formula needs a box of its own to scroll in.

local function boxed(formula)
  if FORMAT == "html" then return pandoc.Span(formula, { class = "formula" }) end
end

return {
  { Inlines = inline_html, RawBlock = block_html, Header = note_heading },
  { Link = link, Blocks = figures },
  { Image = image },
  { Para = with_small_pictures, Figure = with_small_pictures, Pandoc = arranged },
  { Header = numbered, Para = label, BlockQuote = unbarred, Table = with_styled_rows, Meta = raised_front },
  { Emph = upright, Blocks = kept_with_verdicts },
  {
    Strong = sealed, Emph = sealed, Underline = sealed, Strikeout = sealed, Subscript = sealed,
    Superscript = sealed, Link = sealed, Image = sealed, Code = sealed, Math = boxed,
  },
}
