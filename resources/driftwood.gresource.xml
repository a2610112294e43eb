<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <!-- Every style sheet here is loaded. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>window.css</file>
    <file preprocess="xml-stripblanks">agent-card.ui</file>
    <file preprocess="xml-stripblanks">filter-button.ui</file>
    <file preprocess="xml-stripblanks">general-page.ui</file>
    <file preprocess="xml-stripblanks">index-status.ui</file>
    <file preprocess="xml-stripblanks">keep-offer.ui</file>
    <file preprocess="xml-stripblanks">menu-bar.ui</file>
    <file preprocess="xml-stripblanks">session-list.ui</file>
    <file preprocess="xml-stripblanks">session-row.ui</file>
    <file preprocess="xml-stripblanks">sidebar.ui</file>
    <file preprocess="xml-stripblanks">validation.ui</file>
    <file preprocess="xml-stripblanks">welcome.ui</file>
    <file preprocess="xml-stripblanks">window.ui</file>
    <file>icons/scalable/apps/dev.driftwood.Driftwood.svg</file>
  </gresource>

  <!-- Usage. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>usage.css</file>
    <file preprocess="xml-stripblanks">usage-page.ui</file>
    <file alias="icons/scalable/actions/dw-usage-symbolic.svg">icons/dw-usage-symbolic.svg</file>
  </gresource>

  <!-- The Formats page. -->
  <gresource prefix="/dev/driftwood/Driftwood">
    <file>formats.css</file>
    <file preprocess="xml-stripblanks">formats-page.ui</file>
    <file alias="icons/scalable/actions/dw-formats-symbolic.svg">icons/dw-formats-symbolic.svg</file>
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
