<?xml version="1.0" encoding="UTF-8"?>
<!-- The frame of every screen. `mediator view layout` prints the built-in one, with all that can be replaced here. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="mediator:layout.xsl"/>

  <xsl:variable name="site-name" select="'Refunds'"/>
</xsl:stylesheet>
