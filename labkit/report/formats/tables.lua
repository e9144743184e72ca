-- A pandoc filter. On paper, each column of a table gets room for its longest word. Columns that
-- the page cannot hold go on in a table below, which repeats the first column.

local PAGE, PADDING = 104, 3 -- in digits of a table's type
local LONGEST_WORD = 40      -- a longer one, such as an address, will have to break
local WIDE_CHARACTER = "[\xE3-\xE9\xEF][\x80-\xBF][\x80-\xBF]"  -- Chinese, in UTF-8

local length = pandoc.layout.real_length

local function as_drawn(formula)  -- roughly: a command is one sign, and braces are none
  return pandoc.Str((formula.text:gsub("\\%a+", "x"):gsub("[{}^_%s]", "")))
end

local function new_line() return pandoc.Str("\n") end

local function text_of(cell)
  local drawn = pandoc.Blocks(cell.contents):walk { Math = as_drawn, LineBreak = new_line }
  return pandoc.utils.stringify(drawn)
end

local function longest_line(text)
  local longest = 0
  for line in text:gmatch("[^\n]+") do longest = math.max(longest, length(line)) end
  return longest
end

local function longest_word(text)
  local longest = 0
  for word in text:gsub(WIDE_CHARACTER:rep(2), "%0 "):gmatch("[^ \n]+") do
    longest = math.max(longest, length(word))
  end
  return math.min(longest, LONGEST_WORD)
end

local function sections(grid)  -- each list of rows
  local found = pandoc.List { grid.head.rows, grid.foot.rows }
  for _, body in ipairs(grid.bodies) do found:extend { body.head, body.body } end
  return found
end

-- A merged cell keeps its first place, and empty cells take its others.
local function unmerge(rows)
  for index, row in ipairs(rows) do
    for column, cell in ipairs(row.cells) do
      for down = 0, math.min(cell.row_span - 1, #rows - index) do
        local cells = rows[index + down].cells
        for across = down == 0 and 1 or 0, cell.col_span - 1 do
          cells:insert(math.min(column + across, #cells + 1), pandoc.Cell {})
        end
      end
      cell.row_span, cell.col_span = 1, 1
    end
  end
end

-- For each column, the least width that it needs, and the width at which nothing in it wraps.
local function measured(grid)
  local columns = pandoc.List()
  for place in ipairs(grid.colspecs) do columns:insert { place = place, least = 0, full = 0 } end
  for _, rows in ipairs(sections(grid)) do
    for _, row in ipairs(rows) do
      for place, cell in ipairs(row.cells) do
        local column, text = columns[place], text_of(cell)
        column.least = math.max(column.least, PADDING + longest_word(text))
        column.full = math.max(column.full, PADDING + longest_line(text))
      end
    end
  end
  return columns
end

local function total(columns, width)
  local sum = 0
  for _, column in ipairs(columns) do sum = sum + column[width] end
  return sum
end

local function by_page_width(columns)
  local parts = pandoc.List { pandoc.List() }
  for _, column in ipairs(columns) do
    if total(parts[#parts], "least") + column.least > PAGE then
      parts:insert(pandoc.List { columns[1] })
    end
    parts[#parts]:insert(column)
  end
  return parts
end

-- What is left of the page is shared by the columns that would wrap.
local function share_page(grid, columns)
  local least, full = total(columns, "least"), total(columns, "full")
  local granted = full <= PAGE and 1 or (PAGE - least) / (full - least)
  grid.colspecs = columns:map(function(column)
    local width = column.least + granted * (column.full - column.least)
    return { grid.colspecs[column.place][1], width / PAGE }
  end)
  return grid
end

-- Word would make every column as wide, so each gets a share of the page by its longest line.
local function fill_page(grid, columns)
  for place, spec in ipairs(grid.colspecs) do spec[2] = columns[place].full / total(columns, "full") end
  return grid
end

local function with_only(columns, grid)
  local part = grid:clone()
  for _, rows in ipairs(sections(part)) do
    for _, row in ipairs(rows) do
      row.cells = columns:map(function(column) return row.cells[column.place] or pandoc.Cell {} end)
    end
  end
  return share_page(part, columns)
end

function Table(grid)
  if FORMAT == "html" then return nil end  -- where a table scrolls
  local unmerged = grid:clone()
  for _, rows in ipairs(sections(unmerged)) do unmerge(rows) end
  local columns = measured(unmerged)
  if total(columns, "full") <= PAGE then return FORMAT == "docx" and fill_page(grid, columns) or nil end
  if total(columns, "least") <= PAGE then return share_page(grid, columns) end
  local blocks = pandoc.Blocks {}
  for index, part in ipairs(by_page_width(columns)) do
    if index > 1 then unmerged.caption = pandoc.Caption {} end
    blocks:insert(with_only(part, unmerged))
  end
  return blocks
end
