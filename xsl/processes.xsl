<?xml version="1.0" encoding="UTF-8"?>
<!-- The processes that the app defines. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="lead">What this app defines. Open one to see its diagram.</xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="console-tabs"/>
    <xsl:choose>
      <xsl:when test="process">
        <div class="card flush">
          <table class="table">
            <thead>
              <tr>
                <th scope="col">Process</th>
                <th scope="col">Started by</th>
                <th scope="col" class="number">Activities</th>
                <th scope="col"><span class="visually-hidden">Links</span></th>
              </tr>
            </thead>
            <tbody><xsl:apply-templates select="process"/></tbody>
          </table>
        </div>
      </xsl:when>
      <xsl:otherwise>
        <xsl:call-template name="empty">
          <xsl:with-param name="icon" select="'file'"/>
          <xsl:with-param name="title" select="'This app has no processes'"/>
          <xsl:with-param name="text">They are scripts in its folder <code>workflows</code>.</xsl:with-param>
        </xsl:call-template>
      </xsl:otherwise>
    </xsl:choose>
  </xsl:template>

  <xsl:template match="process">
    <tr>
      <td class="primary">
        <a href="{@href}"><xsl:value-of select="@label"/></a>
        <span class="sub"><xsl:value-of select="@file"/></span>
      </td>
      <td data-label="Started by">
        <xsl:apply-templates select="who"/>
        <xsl:if test="not(who)">Admins and other processes</xsl:if>
      </td>
      <td data-label="Activities" class="number"><xsl:value-of select="@activities"/></td>
      <td class="row-actions">
        <a class="button small" href="{@instances}" aria-label="Instances of {@label}">Instances</a>
      </td>
    </tr>
  </xsl:template>
</xsl:stylesheet>
