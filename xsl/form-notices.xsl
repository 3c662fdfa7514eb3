<?xml version="1.0" encoding="UTF-8"?>
<!-- Part of form.xsl: why a form has come back. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">

  <xsl:template match="screen" mode="notices">
    <xsl:if test="setback or form/faults">
      <div class="summary" tabindex="-1" autofocus="autofocus">
        <xsl:call-template name="notice">
          <xsl:with-param name="kind">
            <xsl:choose>
              <xsl:when test="setback[@passing or @code = 'conflict' or @code = 'already-started']">warning</xsl:when>
              <xsl:otherwise>danger</xsl:otherwise>
            </xsl:choose>
          </xsl:with-param>
          <xsl:with-param name="text">
            <xsl:apply-templates select="setback" mode="form"/>
            <xsl:if test="not(setback)"><p><strong>Nothing was saved. Please check your entries.</strong></p></xsl:if>
            <xsl:apply-templates select="form/faults" mode="form"/>
          </xsl:with-param>
        </xsl:call-template>
      </div>
    </xsl:if>
    <xsl:if test="look-up-failed and not(setback)">
      <xsl:call-template name="notice">
        <xsl:with-param name="kind" select="'warning'"/>
        <xsl:with-param name="text" select="'Some look-ups are not available. You can type those values yourself.'"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>

  <xsl:template match="faults" mode="form">
    <ul>
      <xsl:for-each select="fault">
        <li>
          <xsl:choose>
            <xsl:when test="@for">
              <a href="#{@for}">
                <xsl:value-of select="@label"/>
                <xsl:if test="substring(@label, string-length(@label)) != '?'">:</xsl:if>
                <xsl:value-of select="concat(' ', .)"/>
              </a>
            </xsl:when>
            <xsl:otherwise><xsl:call-template name="sentence"><xsl:with-param name="text" select="."/></xsl:call-template></xsl:otherwise>
          </xsl:choose>
        </li>
      </xsl:for-each>
    </ul>
  </xsl:template>

  <xsl:template match="setback" mode="form">
    <p><strong>Nothing was saved. Your entries are still here.</strong></p>
    <p><xsl:apply-templates select="." mode="reason"/></p>
  </xsl:template>

  <xsl:template match="setback[@passing]" mode="form">
    <p><strong>This could not be saved just now.</strong> Your entries are still here. Submit them again in a moment.</p>
    <p class="small"><xsl:apply-templates select="." mode="reason"/></p>
  </xsl:template>

  <xsl:template match="setback[@code = 'conflict']" mode="form">
    <p><strong>Nothing was saved yet.</strong> Compare your entries with the newer data below, and submit again.</p>
  </xsl:template>

  <xsl:template match="setback[@code = 'already-started']" mode="form">
    <p><strong>You have sent this form before, with other entries.</strong> Send it again only to start a second workflow.</p>
  </xsl:template>
</xsl:stylesheet>
