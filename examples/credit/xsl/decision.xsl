<?xml version="1.0" encoding="UTF-8"?>
<!-- The clerk's form: the generated one, with two buttons in place of the field `approved`. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="mediator/form.xsl"/>

  <xsl:template match="form" mode="body">
    <xsl:if test="not(group[@name = 'customer']/field[@name = 'customer/rating'][string(@value)])">
      <xsl:call-template name="notice">
        <xsl:with-param name="kind" select="'warning'"/>
        <xsl:with-param name="text" select="'This customer has never been rated.'"/>
      </xsl:call-template>
    </xsl:if>
    <xsl:apply-templates select="group" mode="card"/>
  </xsl:template>

  <xsl:template match="form" mode="buttons">
    <button class="button primary" name="approved" value="true">Approve</button>
    <button class="button danger" name="approved" value="false">Decline</button>
  </xsl:template>
</xsl:stylesheet>
