<!-- Customers find their orders by one key, and orders their customer by another. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" encoding="UTF-8" indent="no"/>
  <xsl:key name="customer" match="customer" use="@id"/>
  <xsl:key name="orders" match="ROW" use="CUSTOMER"/>

  <xsl:template match="/page">
    <div>
      <xsl:for-each select="customers/customer">
        <p><xsl:value-of select="concat(name, ': ', format-number(sum(key('orders', @id)/AMOUNT), '0.00'))"/></p>
      </xsl:for-each>
      <xsl:for-each select="ROWSET/ROW">
        <p>
          <xsl:value-of select="concat(ID, ' is one of ', count(key('orders', CUSTOMER)), ' by ')"/>
          <xsl:value-of select="key('customer', CUSTOMER)/name"/>
        </p>
      </xsl:for-each>
    </div>
  </xsl:template>
</xsl:stylesheet>
