<!-- Orders grouped by country with a key, sorted by name and amount, with totals. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" indent="no"/>
  <xsl:key name="by-country" match="ROW" use="COUNTRY"/>

  <xsl:template match="/page">
    <div>
      <xsl:for-each select="ROWSET/ROW[generate-id() = generate-id(key('by-country', COUNTRY)[1])]">
        <xsl:sort select="COUNTRY"/>
        <xsl:variable name="orders" select="key('by-country', COUNTRY)"/>
        <h2><xsl:value-of select="concat(COUNTRY, ' (', count($orders), ')')"/></h2>
        <table>
          <xsl:apply-templates select="$orders">
            <xsl:sort select="NAME"/>
            <xsl:sort select="AMOUNT" data-type="number" order="descending"/>
          </xsl:apply-templates>
          <tr><th colspan="3">Total</th><td><xsl:value-of select="format-number(sum($orders/AMOUNT), '#,##0.00')"/></td></tr>
        </table>
      </xsl:for-each>
      <p><xsl:value-of select="format-number(sum(ROWSET/ROW/AMOUNT), '#,##0.00')"/></p>
    </div>
  </xsl:template>

  <xsl:template match="ROW">
    <tr>
      <xsl:if test="AMOUNT > 4000"><xsl:attribute name="class">large</xsl:attribute></xsl:if>
      <td><xsl:value-of select="position()"/></td>
      <td><xsl:value-of select="NAME"/></td>
      <td><xsl:value-of select="PLACED"/></td>
      <td><xsl:value-of select="format-number(AMOUNT, '#,##0.00')"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
