<?xml version="1.0" encoding="UTF-8"?>
<!-- One process as a diagram. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="crumbs"><a href="/console/processes">Processes</a></xsl:template>

  <xsl:template match="screen" mode="lead"><xsl:value-of select="process/@file"/></xsl:template>

  <xsl:template match="screen" mode="actions">
    <a class="button" href="{process/@instances}">Show its instances</a>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <div class="card"><xsl:apply-templates select="diagram"/></div>
  </xsl:template>
</xsl:stylesheet>
