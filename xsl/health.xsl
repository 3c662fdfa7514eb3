<?xml version="1.0" encoding="UTF-8"?>
<!-- Whether the repository and each source answer. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="console-layout.xsl"/>

  <xsl:template match="screen" mode="lead">Whether the repository and the sources answer right now.</xsl:template>

  <xsl:template match="screen" mode="actions">
    <a class="button" href="/console/health">
      <xsl:call-template name="icon"><xsl:with-param name="name" select="'refresh'"/></xsl:call-template>
      <xsl:text>Check again</xsl:text>
    </a>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="console-tabs"/>
    <div class="card flush">
      <table class="table">
        <thead>
          <tr>
            <th scope="col">Name</th>
            <th scope="col">State</th>
            <th scope="col" class="number">Time taken</th>
          </tr>
        </thead>
        <tbody><xsl:apply-templates select="repository | source"/></tbody>
      </table>
    </div>
  </xsl:template>

  <xsl:template match="repository | source">
    <tr>
      <td class="primary"><xsl:apply-templates select="." mode="name"/></td>
      <td data-label="State">
        <xsl:choose>
          <xsl:when test="@failure">
            <div><span class="badge danger">Failing</span><span class="sub"><xsl:apply-templates select="@failure"/></span></div>
          </xsl:when>
          <xsl:otherwise><span class="badge success">Answering</span></xsl:otherwise>
        </xsl:choose>
      </td>
      <td data-label="Time taken" class="number nowrap"><xsl:value-of select="@milliseconds"/> ms</td>
    </tr>
  </xsl:template>

  <xsl:template match="repository" mode="name">
    <xsl:text>Repository</xsl:text>
    <span class="sub">Instances, worklists and histories</span>
  </xsl:template>

  <xsl:template match="source" mode="name">
    <xsl:value-of select="@name"/>
    <span class="sub">
      <xsl:text>Source</xsl:text>
      <xsl:if test="collection"> of <xsl:apply-templates select="collection/@name" mode="list"/></xsl:if>
    </span>
  </xsl:template>
</xsl:stylesheet>
