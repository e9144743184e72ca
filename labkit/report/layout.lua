-- A pandoc filter. It finds the structure that report.md can only suggest: cover, figures, numbers.

local stringify = pandoc.utils.stringify
local is_typst = FORMAT == "typst"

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

local function inline_html(inlines)
  local open = { pandoc.Inlines {} }
  for _, inline in ipairs(inlines) do
    local raw = inline.t == "RawInline" and inline.text or nil
    local slash, tag = (raw or ""):match("^<(/?)(%a+)")
    if tag == "img" then
      open[#open]:extend(pandoc.utils.blocks_to_inlines(read_html(raw)))
    elseif styles[tag] and slash == "" then
      table.insert(open, pandoc.Inlines {})
    elseif styles[tag] and #open > 1 then
      local content = table.remove(open)
      open[#open]:insert(styles[tag](content))
    else
      open[#open]:insert(tag == "br" and pandoc.LineBreak() or raw and pandoc.Str(raw) or inline)
    end
  end
  for index = 2, #open do open[1]:extend(open[index]) end
  return open[1]
end

local function block_html(raw)
  local blocks = read_html(raw.text)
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
  if columns == "1" then element.attributes.width = "50%" end  -- so all labels print as large
  return element
end

-- A picture, then a paragraph that starts "Figure 3.", is a figure with its caption.
-- So is a paragraph that starts "Table 3.", then a table.

local function figures(blocks)
  for index = #blocks - 1, 1, -1 do
    local picture, legend = blocks[index], blocks[index + 1]
    if picture.t == "Para" and #picture.content == 1 and picture.content[1].t == "Image"
        and legend.t == "Para" and stringify(legend):match("^Figure %d+%.") then
      blocks[index] = pandoc.Figure(pandoc.Plain(picture.content), { pandoc.Plain(legend.content) })
      blocks:remove(index + 1)
    elseif picture.t == "Para" and stringify(picture):match("^Table %d+%.") and legend.t == "Table" then
      local own = pandoc.utils.blocks_to_inlines(legend.caption.long)
      legend.caption.long = { pandoc.Plain(picture.content .. { pandoc.Space() } .. own) }
      blocks:remove(index)
    end
  end
  return blocks
end

-- A paragraph that is all bold, or starts with a bold "My …", labels the next block, and stays on its page.

local function label(paragraph)
  local first = paragraph.content[1]
  if not is_typst or not first or first.t ~= "Strong" then return nil end
  if #paragraph.content == 1 then return pandoc.Plain { typst("#run-in["), first, typst("]") } end
  if stringify(first):match("^My ") then
    return pandoc.Plain({ typst("#block(sticky: true)[") } .. paragraph.content .. { typst("]") })
  end
end

-- The number that starts a section's heading is set apart from its words.

local function numbered(heading)
  local number = stringify(heading.content[1] or ""):match("^%d[%d.]*$")
  if FORMAT == "docx" or not number or heading.level > 3 or #heading.content < 3 then return nil end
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

local function cover(document)
  local meta, blocks = document.meta, document.blocks
  meta.title = literal(stringify(blocks:remove(1)))
  local fields, abstract = pandoc.List(), pandoc.Blocks {}
  while blocks[1] and blocks[1].t ~= "Header" do
    local block = blocks:remove(1)
    if block.t == "BulletList" then
      for _, item in ipairs(block.content) do
        local name, text = stringify(item):match("^(.-): (.*)$")
        fields:insert { name = literal(name or ""), text = literal(text or stringify(item)) }
      end
    else
      abstract:insert(block)
    end
  end
  if FORMAT == "docx" then  -- which has no template to place them
    meta.subtitle = pandoc.utils.blocks_to_inlines(abstract)
    local page = fields:map(function(field)
      return pandoc.Div(pandoc.Para(field.name .. { ": " } .. field.text), { ["custom-style"] = "Author" })
    end)
    page:insert(pandoc.RawBlock("openxml", '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'))
    return pandoc.Pandoc(page .. blocks, meta)
  end
  meta.fields, meta.abstract = fields, abstract
  meta["has-panels"] = has_panels
  return pandoc.Pandoc(blocks, meta)
end

-- Typst would read a dot or a bracket that follows #strong[…] as more of that call.

local function sealed(element)
  if is_typst then return { element, typst("/**/") } end
end

-- Word would make every column as wide, so share the page by the longest cell of each.

local function fitted(grid)
  if FORMAT ~= "docx" then return nil end
  local needs, total = {}, 0
  for _, row in ipairs(grid.head.rows .. (grid.bodies[1] or { body = {} }).body) do
    for column, cell in ipairs(row.cells) do
      needs[column] = math.max(needs[column] or 0, 4 + math.min(utf8.len(stringify(cell.contents)), 40))
    end
  end
  for _, need in ipairs(needs) do total = total + need end
  for column, spec in ipairs(grid.colspecs) do spec[2] = (needs[column] or 1) / math.max(total, 70) end
  return grid
end

-- In a page, a formula needs a box of its own to scroll in.

local function boxed(formula)
  if FORMAT == "html" then return pandoc.Span(formula, { class = "formula" }) end
end

return {
  { Inlines = inline_html, RawBlock = block_html, Header = note_heading },
  { Link = link, Blocks = figures },
  { Image = image, Pandoc = cover },
  { Header = numbered, Para = label, Table = fitted },
  {
    Strong = sealed, Emph = sealed, Underline = sealed, Strikeout = sealed, Subscript = sealed,
    Superscript = sealed, Link = sealed, Image = sealed, Code = sealed, Math = boxed,
  },
}
