<?xml version="1.0" encoding="UTF-8"?>
<!-- Line icons on a grid of 24 by 24. They take the colour and size of the text, and screen readers skip them. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template name="icon">
    <xsl:param name="name"/>
    <xsl:variable name="circle" select="'M12 3a9 9 0 1 0 0 18a9 9 0 1 0 0-18'"/>
    <xsl:variable name="outline">
      <xsl:choose>
        <xsl:when test="$name = 'alert'">M12 3.5L2.5 20h19zM12 10v4M12 17v.01</xsl:when>
        <xsl:when test="$name = 'arrow-right'">M5 12h14M13 6l6 6-6 6</xsl:when>
        <xsl:when test="$name = 'check'"><xsl:value-of select="$circle"/>M8 12.5l3 3 5-6</xsl:when>
        <xsl:when test="$name = 'clock'"><xsl:value-of select="$circle"/>M12 7v5l3 2</xsl:when>
        <xsl:when test="$name = 'file'">M6 3h8l5 5v13H6zM14 3v5h5</xsl:when>
        <xsl:when test="$name = 'inbox'">M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5</xsl:when>
        <xsl:when test="$name = 'info'"><xsl:value-of select="$circle"/>M12 11v5M12 8v.01</xsl:when>
        <xsl:when test="$name = 'plus'">M12 5v14M5 12h14</xsl:when>
        <xsl:when test="$name = 'refresh'">M19.5 9A8 8 0 1 0 20 13M20 4v5h-5</xsl:when>
        <xsl:when test="$name = 'search'">M11 4a7 7 0 1 0 0 14a7 7 0 1 0 0-14M16 16l5 5</xsl:when>
        <xsl:when test="$name = 'user'">M12 4a4 4 0 1 0 0 8a4 4 0 1 0 0-8M5 21a7 6 0 0 1 14 0</xsl:when>
        <xsl:when test="$name = 'x'">M6 6l12 12M18 6L6 18</xsl:when>
        <xsl:otherwise>
          <xsl:message terminate="yes">there is no icon `<xsl:value-of select="$name"/>`</xsl:message>
        </xsl:otherwise>
      </xsl:choose>
    </xsl:variable>
    <svg class="icon" viewBox="0 0 24 24" width="18" height="18" aria-hidden="true"><path d="{$outline}"/></svg>
  </xsl:template>
</xsl:stylesheet>
