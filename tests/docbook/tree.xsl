<!-- Writes a tree as lines that can be compared: without prefixes, and with attributes in order. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="text" encoding="UTF-8"/>

  <xsl:template match="*">
    <xsl:value-of select="concat('start {', namespace-uri(), '}', local-name(), '&#10;')"/>
    <xsl:for-each select="@*">
      <xsl:sort select="name()"/>
      <xsl:value-of select="concat('attribute {', namespace-uri(), '}', local-name(), '=', ., '&#10;')"/>
    </xsl:for-each>
    <xsl:apply-templates select="node()"/>
    <xsl:text>end&#10;</xsl:text>
  </xsl:template>

  <xsl:template match="text()">
    <xsl:value-of select="concat('text [', ., ']&#10;')"/>
  </xsl:template>

  <xsl:template match="comment() | processing-instruction()">
    <xsl:value-of select="concat('other ', name(), ' [', ., ']&#10;')"/>
  </xsl:template>
</xsl:stylesheet>
