<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <!-- Every style sheet here is loaded. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>window.css</file>
  </gresource>

  <!-- The transcript. -->
  <gresource prefix="/dev/driftwood/Driftwood">
  </gresource>
</gresources>
