<!-- Each row is numbered and looks at its neighbours, which takes quadratic time if done naively. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" indent="no"/>

  <xsl:template match="/page">
    <ul><xsl:apply-templates select="ROWSET/ROW"/></ul>
  </xsl:template>

  <xsl:template match="ROW">
    <li>
      <xsl:if test="not(COUNTRY = preceding-sibling::ROW[1]/COUNTRY)"><b><xsl:value-of select="COUNTRY"/></b></xsl:if>
      <xsl:number format="1. "/>
      <xsl:number level="any" format="(a) "/>
      <xsl:value-of select="concat(ID, ', then ', following-sibling::ROW[1]/ID)"/>
    </li>
  </xsl:template>
</xsl:stylesheet>
