<?xml version="1.0" encoding="UTF-8"?>
<!-- An instance. Only an admin's screen has diagrams, scopes, incidents and who may perform an activity. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:import href="instance-layout.xsl"/>
  <xsl:include href="guest-link.xsl"/>

  <xsl:template match="screen" mode="head">
    <xsl:apply-imports/>
    <xsl:call-template name="script"><xsl:with-param name="name" select="'instance.js'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="instance-tabs"/>
    <xsl:call-template name="live"><xsl:with-param name="stamp" select="stamp"/></xsl:call-template>
    <div id="instance" class="stack" data-state="{instance/@state}">
      <xsl:apply-templates select="instance" mode="notices"/>
      <xsl:apply-templates select="instance"/>
    </div>
  </xsl:template>

  <xsl:template match="screen[@admin]/instance">
    <xsl:apply-templates select="self::*[activity or @timer]" mode="activities"/>
    <div class="instance-columns">
      <div class="stack"><xsl:apply-templates select="diagram" mode="card"/></div>
      <div class="stack">
        <xsl:apply-templates select="scope"/>
        <xsl:if test="@more-scopes"><p class="muted">Further branches hold data too.</p></xsl:if>
      </div>
    </div>
  </xsl:template>

  <xsl:template match="instance">
    <xsl:apply-templates select="self::*[activity]" mode="activities"/>
    <xsl:apply-templates select="results[*]"/>
    <xsl:apply-templates select="self::*[not(activity | results/*)]" mode="nothing-open"/>
  </xsl:template>

  <xsl:template match="screen[not(@admin)]" mode="width">medium</xsl:template>

  <xsl:template match="instance" mode="notices">
    <xsl:for-each select="incident">
      <xsl:call-template name="notice">
        <xsl:with-param name="kind" select="'danger'"/>
        <xsl:with-param name="text">
          <a href="{@href}"><xsl:value-of select="@exception"/></a>: <xsl:apply-templates select="message"/>
        </xsl:with-param>
      </xsl:call-template>
    </xsl:for-each>
    <xsl:if test="@incidents > count(incident)">
      <xsl:call-template name="notice">
        <xsl:with-param name="kind" select="'warning'"/>
        <xsl:with-param name="text">
          <xsl:choose>
            <xsl:when test="incident">It has <a href="/incidents">further incidents</a>.</xsl:when>
            <xsl:otherwise>A step has failed. An administrator can set it going again.</xsl:otherwise>
          </xsl:choose>
        </xsl:with-param>
      </xsl:call-template>
    </xsl:if>
    <xsl:if test="@earlier-version">
      <xsl:call-template name="notice">
        <xsl:with-param name="text" select="'The app has changed since this instance started. The diagram shows the version that it started with.'"/>
      </xsl:call-template>
    </xsl:if>
  </xsl:template>

  <xsl:template match="instance" mode="nothing-open">
    <xsl:call-template name="empty">
      <xsl:with-param name="icon">
        <xsl:choose>
          <xsl:when test="@state = 'completed'">check</xsl:when>
          <xsl:when test="@state = 'cancelled'">x</xsl:when>
          <xsl:otherwise>clock</xsl:otherwise>
        </xsl:choose>
      </xsl:with-param>
      <xsl:with-param name="title" select="concat('This workflow is ', @state)"/>
      <xsl:with-param name="text" select="'No activity is open.'"/>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="instance" mode="activities">
    <section class="card">
      <h2>Waiting for</h2>
      <ul class="waiting">
        <xsl:apply-templates select="activity"/>
        <xsl:if test="@more-activities"><li class="muted">Further activities are open too.</li></xsl:if>
        <xsl:if test="@timer and not(@timer = activity/@due)">
          <li><span><strong>A timer</strong>, due <xsl:apply-templates select="@timer" mode="ago"/></span></li>
        </xsl:if>
      </ul>
    </section>
  </xsl:template>

  <xsl:template match="activity">
    <li>
      <div>
        <strong><xsl:value-of select="@label"/></strong>
        <xsl:if test="@subject"> · <xsl:value-of select="@subject"/></xsl:if>
        <xsl:if test="who"><p class="muted small"><xsl:apply-templates select="." mode="assignment"/></p></xsl:if>
      </div>
      <div class="cluster"><xsl:apply-templates select="self::*[../@state = 'running']" mode="actions"/></div>
      <xsl:apply-templates select="self::*[@link]" mode="guest-link"/>
    </li>
  </xsl:template>

  <xsl:template match="activity" mode="assignment">
    <xsl:apply-templates select="who"/>
    <xsl:if test="except">, but not whoever did <xsl:apply-templates select="except/@label" mode="list"/></xsl:if>
    <xsl:if test="candidate and who/@kind != 'agent'">
      <xsl:text>: </xsl:text>
      <xsl:apply-templates select="candidate/@name" mode="list"/>
      <xsl:if test="@candidates > count(candidate)"> and <xsl:value-of select="@candidates - count(candidate)"/> more</xsl:if>
    </xsl:if>
    <xsl:if test="@holder"> · Claimed by <xsl:value-of select="@holder"/></xsl:if>
    <xsl:if test="@due"> · Due <xsl:apply-templates select="@due" mode="ago"/></xsl:if>
  </xsl:template>

  <xsl:template match="activity" mode="actions">
    <xsl:if test="@holder">
      <xsl:call-template name="post-button">
        <xsl:with-param name="action" select="concat(@href, '/release')"/>
        <xsl:with-param name="label" select="'Release'"/>
        <xsl:with-param name="class" select="'small'"/>
        <xsl:with-param name="back" select="../@href"/>
      </xsl:call-template>
    </xsl:if>
    <xsl:if test="@mine"><a class="button small primary" href="{@href}" aria-label="Open {@label}">Open</a></xsl:if>
  </xsl:template>

  <xsl:template match="diagram" mode="card">
    <section class="card">
      <xsl:choose>
        <xsl:when test="position() = 1">
          <header class="card-header">
            <h2>Progress</h2>
            <ul class="legend">
              <li class="taken">Path taken</li>
              <li class="current">Here now</li>
              <li class="failed">Incident</li>
            </ul>
          </header>
        </xsl:when>
        <xsl:otherwise><h2>Called: <xsl:value-of select="@label"/></h2></xsl:otherwise>
      </xsl:choose>
      <xsl:apply-templates select="."/>
    </section>
  </xsl:template>

  <xsl:template match="scope | results">
    <section class="card data">
      <h2>
        <xsl:choose>
          <xsl:when test="self::results">Result</xsl:when>
          <xsl:when test="@branch">Data of a branch of <xsl:value-of select="@label"/></xsl:when>
          <xsl:when test="@started">Data</xsl:when>
          <xsl:otherwise>Data of <xsl:value-of select="@label"/></xsl:otherwise>
        </xsl:choose>
      </h2>
      <xsl:if test="field"><dl><xsl:apply-templates select="field"/></dl></xsl:if>
      <xsl:apply-templates select="document"/>
    </section>
  </xsl:template>

  <xsl:template match="document">
    <div class="spread">
      <h3><xsl:value-of select="@label"/></h3>
      <xsl:if test="@copy">
        <a class="small" href="{/screen/instance/@href}/copies" aria-label="Compare {@label} with its original">Compare</a>
      </xsl:if>
      <xsl:if test="@file and field and (../@started or parent::results)">
        <a class="small" href="{/screen/instance/@href}/files/{@name}" aria-label="Download {@label}">Download</a>
      </xsl:if>
    </div>
    <xsl:choose>
      <xsl:when test="field | group"><dl><xsl:apply-templates select="field[not(../@file and @name = 'id')] | group"/></dl></xsl:when>
      <xsl:otherwise><p><em class="muted">empty</em></p></xsl:otherwise>
    </xsl:choose>
    <xsl:if test="truncated"><p class="muted small">This document is too large to show in full.</p></xsl:if>
  </xsl:template>

  <xsl:template match="field">
    <dt title="{@name}"><xsl:value-of select="@label"/></dt>
    <dd><xsl:call-template name="value"><xsl:with-param name="of" select="."/></xsl:call-template></dd>
  </xsl:template>

  <xsl:template match="group">
    <dt class="nested"><xsl:value-of select="@label"/></dt>
    <dd class="nested"><xsl:if test="*"><dl><xsl:apply-templates select="*"/></dl></xsl:if></dd>
  </xsl:template>
</xsl:stylesheet>
