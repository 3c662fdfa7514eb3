<?xml version="1.0" encoding="UTF-8"?>
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" doctype-system="about:legacy-compat"/>

  <xsl:template match="/catalogue">
    <html lang="en">
      <head><title>Catalogue</title></head>
      <body>
        <h1>Catalogue</h1>
        <table>
          <tr><th>Product</th><th>Price</th><th>In stock</th></tr>
          <xsl:apply-templates select="products/product">
            <xsl:sort select="price" data-type="number" order="descending"/>
          </xsl:apply-templates>
        </table>
      </body>
    </html>
  </xsl:template>

  <xsl:template match="product">
    <tr>
      <td><xsl:value-of select="description"/></td>
      <td><xsl:value-of select="format-number(price, '#,##0.00')"/></td>
      <td><xsl:value-of select="supply"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
