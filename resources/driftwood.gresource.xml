<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <!-- Every style sheet here is loaded. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>window.css</file>
  </gresource>

  <!-- The transcript. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>export-form.ui</file>
    <file>find-bar.ui</file>
    <file>session-header.ui</file>
    <file>session-view.ui</file>
    <file>transcript.css</file>
    <file alias="icons/scalable/actions/dw-info-symbolic.svg">icons/dw-info-symbolic.svg</file>
    <file alias="icons/scalable/actions/dw-record-symbolic.svg">icons/dw-record-symbolic.svg</file>
  </gresource>
</gresources>
