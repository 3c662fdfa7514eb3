<?xml version="1.0" encoding="UTF-8"?>
<!-- Asks before an instance is cancelled. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="width">medium</xsl:template>

  <xsl:template match="screen" mode="content">
    <div class="card stack">
      <p>
        <strong class="value"><xsl:value-of select="concat(instance/@label, ' ', instance/@wfid)"/></strong>
        <xsl:text> will end, and its open activities will leave the worklists. This cannot be undone.</xsl:text>
      </p>
      <p class="muted">What it has already written to other systems stays as it is.</p>
      <div class="actions">
        <xsl:call-template name="post-button">
          <xsl:with-param name="action" select="concat(instance/@href, '/cancel')"/>
          <xsl:with-param name="label" select="'Cancel workflow'"/>
          <xsl:with-param name="class" select="'danger'"/>
        </xsl:call-template>
        <a class="button" href="{instance/@href}">Keep it</a>
      </div>
    </div>
  </xsl:template>
</xsl:stylesheet>
