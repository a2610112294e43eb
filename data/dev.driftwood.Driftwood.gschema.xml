<?xml version="1.0" encoding="UTF-8"?>
<!-- Only the window's own state. What commands obey too is in config.json. -->
<schemalist gettext-domain="driftwood">
  <schema id="dev.driftwood.Driftwood" path="/dev/driftwood/Driftwood/">
    <key name="width" type="i">
      <range min="350" max="32767"/>
      <default>1320</default>
      <summary>Width of the window</summary>
    </key>
    <key name="height" type="i">
      <range min="200" max="32767"/>
      <default>820</default>
      <summary>Height of the window</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="list-width" type="i">
      <default>330</default>
      <summary>Width of the session list</summary>
    </key>
    <key name="sidebar-width" type="i">
      <default>320</default>
      <summary>Width of the compatibility sidebar</summary>
    </key>
    <key name="show-overview" type="b">
      <default>true</default>
      <summary>Whether a wide session shows its overview</summary>
    </key>
    <key name="show-sidebar" type="b">
      <default>true</default>
      <summary>Whether a wide window shows the compatibility sidebar</summary>
    </key>
    <key name="zoom" type="i">
      <default>100</default>
      <summary>Size of the transcript’s text, in percent</summary>
    </key>
    <key name="keep-notice-seen" type="b">
      <default>false</default>
      <summary>Whether the notice that expiring sessions are kept was seen</summary>
    </key>
  </schema>
</schemalist>
