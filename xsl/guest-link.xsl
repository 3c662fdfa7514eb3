<?xml version="1.0" encoding="UTF-8"?>
<!-- For staff: the link of a guest's <activity link href label>, ready to copy, and the button that replaces it. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template match="activity" mode="guest-link">
    <div class="guest-link">
      <input class="mono" type="text" readonly="readonly" value="{@link}" aria-label="Guest's link for {@label}"/>
      <xsl:call-template name="post-button">
        <xsl:with-param name="action" select="concat(@href, '/link')"/>
        <xsl:with-param name="label" select="'New link'"/>
        <xsl:with-param name="confirm" select="'Replace this link? The old one stops working at once.'"/>
        <xsl:with-param name="back" select="/screen/@address"/>
      </xsl:call-template>
    </div>
  </xsl:template>
</xsl:stylesheet>
