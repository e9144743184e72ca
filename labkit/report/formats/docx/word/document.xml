<?xml version="1.0" encoding="UTF-8"?>
<!-- The page that is used when there is no reference.docx: A4, with no footer on the cover. -->
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
  <w:body>
    <w:sectPr>
      <w:pgSz w:w="11906" w:h="16838"/>
      <w:pgMar w:top="1304" w:right="1247" w:bottom="1304" w:left="1247" w:header="680" w:footer="340" w:gutter="0"/>
      <w:titlePg/>
    </w:sectPr>
  </w:body>
</w:document>
