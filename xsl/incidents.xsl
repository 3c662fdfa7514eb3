<?xml version="1.0" encoding="UTF-8"?>
<!-- The open incidents, oldest first. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="lead">Steps that failed with nothing in the script to handle it, oldest first.</xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="console-tabs"/>
    <xsl:choose>
      <xsl:when test="entry">
        <div class="card flush">
          <table class="table">
            <thead>
              <tr>
                <th scope="col">Incident</th>
                <th scope="col">Instance</th>
                <th scope="col">Raised</th>
              </tr>
            </thead>
            <tbody><xsl:apply-templates select="entry/incident"/></tbody>
          </table>
        </div>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="empty">
          <xsl:with-param name="icon" select="'check'"/>
          <xsl:with-param name="title" select="'No open incidents'"/>
          <xsl:with-param name="text" select="'A step that fails and is not handled appears here.'"/>
        </xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
    <xsl:apply-templates select="paging"/>
  </xsl:template>

  <xsl:template match="incident">
    <tr>
      <td class="primary">
        <a href="{@href}"><xsl:value-of select="@exception"/></a>
        <span class="sub"><xsl:apply-templates select="message"/></span>
      </td>
      <td data-label="Instance"><a href="{../@instance}"><xsl:value-of select="concat(../@workflow, ' ', @wfid)"/></a></td>
      <td data-label="Raised" class="nowrap"><xsl:apply-templates select="@raised" mode="ago"/></td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
