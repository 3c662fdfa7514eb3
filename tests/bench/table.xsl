<!-- A row of HTML for each row, with a cell for each column. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" indent="no"/>

  <xsl:template match="/page">
    <table>
      <tr>
        <xsl:for-each select="ROWSET/ROW[1]/*"><th><xsl:value-of select="name()"/></th></xsl:for-each>
      </tr>
      <xsl:apply-templates select="ROWSET/ROW"/>
    </table>
  </xsl:template>

  <xsl:template match="ROW">
    <tr id="row-{@num}">
      <xsl:if test="position() mod 2 = 0"><xsl:attribute name="class">even</xsl:attribute></xsl:if>
      <xsl:apply-templates select="*"/>
    </tr>
  </xsl:template>

  <xsl:template match="ROW/*">
    <td><xsl:value-of select="."/></td>
  </xsl:template>

  <xsl:template match="ROW/ID" priority="1">
    <td><a href="order?id={.}"><xsl:value-of select="."/></a></td>
  </xsl:template>
</xsl:stylesheet>
