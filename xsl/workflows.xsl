<?xml version="1.0" encoding="UTF-8"?>
<!-- What somebody may start, and what they have started. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="layout.xsl"/>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'worklist.css'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:if test="workflows/process">
      <section class="stack" aria-labelledby="start">
        <h2 id="start">Start a workflow</h2>
        <ul class="grid"><xsl:apply-templates select="workflows/process"/></ul>
      </section>
    </xsl:if>
    <section class="stack started" aria-labelledby="started">
      <h2 id="started">Started by you</h2>
      <div class="card flush"><xsl:apply-templates select="workflows" mode="list"/></div>
      <xsl:call-template name="paging">
        <xsl:with-param name="first" select="workflows/@first"/>
        <xsl:with-param name="next" select="workflows/@next"/>
      </xsl:call-template>
    </section>
  </xsl:template>

  <xsl:template match="process">
    <li>
      <a class="card startable" href="{@href}">
        <xsl:call-template name="icon"><xsl:with-param name="name" select="'plus'"/></xsl:call-template>
        <strong><xsl:value-of select="@label"/></strong>
      </a>
    </li>
  </xsl:template>

  <xsl:template match="workflows[instance]" mode="list">
    <table class="table work" aria-labelledby="started">
      <thead>
        <tr>
          <th scope="col">Workflow</th>
          <th scope="col">State</th>
          <th scope="col">Waits for</th>
          <th scope="col">Started</th>
        </tr>
      </thead>
      <tbody><xsl:apply-templates select="instance"/></tbody>
    </table>
  </xsl:template>

  <xsl:template match="workflows" mode="list">
    <xsl:call-template name="empty">
      <xsl:with-param name="title" select="'Nothing started'"/>
      <xsl:with-param name="text">
        <xsl:choose>
          <xsl:when test="process">What you start appears here, with its progress.</xsl:when>
          <xsl:otherwise>There is no workflow that you may start.</xsl:otherwise>
        </xsl:choose>
      </xsl:with-param>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="instance">
    <tr>
      <td class="primary">
        <a href="{@href}"><xsl:value-of select="@label"/><span class="sub reference" title="{@wfid}"><xsl:value-of select="@wfid"/></span></a>
      </td>
      <td data-label="State">
        <xsl:call-template name="state"><xsl:with-param name="state" select="@state"/></xsl:call-template>
      </td>
      <td data-label="Waits for"><xsl:apply-templates select="." mode="waiting"/></td>
      <td data-label="Started">
        <xsl:call-template name="time"><xsl:with-param name="at" select="@started"/></xsl:call-template>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="instance[@state = 'running']" mode="waiting">
    <xsl:if test="@incident"><div class="danger-text">An admin, to repair a failed step</div></xsl:if>
    <xsl:apply-templates select="activity"/>
    <xsl:if test="@truncated"><div class="muted">and more</div></xsl:if>
    <xsl:choose>
      <xsl:when test="activity or @incident"/>
      <xsl:when test="@wakes">
        <xsl:text>Its next step, </xsl:text>
        <xsl:call-template name="time"><xsl:with-param name="at" select="@wakes"/></xsl:call-template>
      </xsl:when>
      <xsl:otherwise>A condition to be met</xsl:otherwise>
    </xsl:choose>
  </xsl:template>
  <xsl:template match="instance[@state = 'suspended']" mode="waiting">An admin, to resume it</xsl:template>
  <xsl:template match="instance" mode="waiting"/>

  <xsl:template match="activity[@own]">
    <div><a href="{@href}"><xsl:value-of select="@label"/> by you</a></div>
  </xsl:template>

  <xsl:template match="activity">
    <div>
      <xsl:value-of select="@label"/>
      <xsl:if test="@role"><span class="muted"> by <xsl:value-of select="@role"/></span></xsl:if>
    </div>
  </xsl:template>
</xsl:stylesheet>
