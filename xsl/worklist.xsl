<?xml version="1.0" encoding="UTF-8"?>
<!-- The worklist. assets/worklist.js keeps it up to date, and tells rows apart by `data-key`. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                xmlns:exsl="http://exslt.org/common" exclude-result-prefixes="exsl">
  <xsl:import href="layout.xsl"/>

  <xsl:variable name="query" select="/screen/worklist/query"/>
  <xsl:variable name="is-filtered" select="boolean($query/@q | $query/@wftype | $query/@activity | $query/@due)"/>
  <xsl:variable name="sort" select="string(($query/@sort | $query/sort/@value)[1])"/>

  <xsl:template match="screen" mode="head">
    <xsl:call-template name="stylesheet"><xsl:with-param name="name" select="'worklist.css'"/></xsl:call-template>
    <xsl:call-template name="script"><xsl:with-param name="name" select="'worklist.js'"/></xsl:call-template>
  </xsl:template>

  <xsl:template match="screen" mode="lead">
    <span id="work-total">
      <xsl:value-of select="format-number(worklist/@total, '#,##0')"/>
      <xsl:choose>
        <xsl:when test="worklist/@total = 1"> activity</xsl:when>
        <xsl:otherwise> activities</xsl:otherwise>
      </xsl:choose>
      <xsl:if test="$is-filtered"> found</xsl:if>
    </span>
  </xsl:template>

  <xsl:template match="screen" mode="content">
    <xsl:call-template name="live"><xsl:with-param name="stamp" select="worklist/@stamp"/></xsl:call-template>
    <nav class="tabs" aria-label="Whose work"><xsl:apply-templates select="$query/claim"/></nav>
    <xsl:apply-templates select="worklist" mode="toolbar"/>
    <xsl:apply-templates select="worklist" mode="list"/>
    <div id="work-paging">
      <xsl:call-template name="paging">
        <xsl:with-param name="first" select="worklist/@first"/>
        <xsl:with-param name="next" select="worklist/@next"/>
      </xsl:call-template>
    </div>
    <p id="work-news" class="visually-hidden" role="status"/>
  </xsl:template>

  <xsl:template match="query/claim">
    <xsl:call-template name="tab">
      <xsl:with-param name="href" select="@href"/>
      <xsl:with-param name="current" select="@value = string($query/@claim)"/>
      <xsl:with-param name="label">
        <xsl:choose>
          <xsl:when test="@value = 'mine'">Mine</xsl:when>
          <xsl:when test="@value = 'unclaimed'">Unclaimed</xsl:when>
          <xsl:otherwise>All</xsl:otherwise>
        </xsl:choose>
      </xsl:with-param>
    </xsl:call-template>
  </xsl:template>

  <xsl:template match="worklist" mode="toolbar">
    <xsl:variable name="fixed-choices">
      <choice of="due" value="overdue" label="Overdue"/>
      <choice of="due" value="hour" label="Within an hour"/>
      <choice of="due" value="day" label="Within a day"/>
      <choice of="due" value="week" label="Within a week"/>
      <choice of="sort" value="oldest" label="Oldest first"/>
      <choice of="sort" value="newest" label="Newest first"/>
      <choice of="sort" value="due" label="Due time"/>
    </xsl:variable>
    <xsl:variable name="choices" select="choice | exsl:node-set($fixed-choices)/choice"/>
    <form class="toolbar work-filters" action="/worklist" role="search">
      <xsl:if test="$query/@claim"><input type="hidden" name="claim" value="{$query/@claim}"/></xsl:if>
      <div class="field grow">
        <label for="q">Search</label>
        <input id="q" name="q" type="search" maxlength="200" value="{$query/@q}" placeholder="Subject or reference"/>
      </div>
      <details id="work-options" class="disclosure" open="open">
        <summary>Filter and sort</summary>
        <div class="toolbar">
          <xsl:call-template name="select">
            <xsl:with-param name="name" select="'wftype'"/>
            <xsl:with-param name="label" select="'Workflow'"/>
            <xsl:with-param name="choices" select="$choices"/>
          </xsl:call-template>
          <xsl:call-template name="select">
            <xsl:with-param name="name" select="'activity'"/>
            <xsl:with-param name="label" select="'Activity'"/>
            <xsl:with-param name="choices" select="$choices"/>
          </xsl:call-template>
          <xsl:call-template name="select">
            <xsl:with-param name="name" select="'due'"/>
            <xsl:with-param name="label" select="'Due'"/>
            <xsl:with-param name="default" select="'Any time'"/>
            <xsl:with-param name="choices" select="$choices"/>
          </xsl:call-template>
          <xsl:call-template name="select">
            <xsl:with-param name="name" select="'sort'"/>
            <xsl:with-param name="label" select="'Sort by'"/>
            <xsl:with-param name="default" select="'Priority'"/>
            <xsl:with-param name="choices" select="$choices"/>
          </xsl:call-template>
        </div>
      </details>
      <button class="button">Apply</button>
      <xsl:if test="$is-filtered"><a class="button quiet" href="/worklist">Clear</a></xsl:if>
    </form>
  </xsl:template>

  <xsl:template name="select">
    <xsl:param name="name"/>
    <xsl:param name="label"/>
    <xsl:param name="default" select="'All'"/>
    <xsl:param name="choices"/>
    <div class="field">
      <label for="{$name}"><xsl:value-of select="$label"/></label>
      <select id="{$name}" name="{$name}">
        <option value=""><xsl:value-of select="$default"/></option>
        <xsl:for-each select="$choices[@of = $name]">
          <option value="{@value}">
            <xsl:if test="@value = $query/@*[name() = $name]"><xsl:attribute name="selected">selected</xsl:attribute></xsl:if>
            <xsl:value-of select="@label"/>
          </option>
        </xsl:for-each>
      </select>
    </div>
  </xsl:template>

  <xsl:template match="worklist" mode="list">
    <div id="work" class="card flush">
      <xsl:choose>
        <xsl:when test="activity">
          <table class="table work" aria-label="Activities">
            <thead><xsl:apply-templates select="." mode="columns"/></thead>
            <tbody><xsl:apply-templates select="activity"/></tbody>
          </table>
        </xsl:when>
        <xsl:when test="$is-filtered and not(@first)">
          <xsl:call-template name="empty">
            <xsl:with-param name="icon" select="'search'"/>
            <xsl:with-param name="title" select="'Nothing matches'"/>
            <xsl:with-param name="text" select="'Try other words, or clear the filters.'"/>
          </xsl:call-template>
        </xsl:when>
        <xsl:otherwise>
          <xsl:call-template name="empty">
            <xsl:with-param name="title">
              <xsl:choose>
                <xsl:when test="@first">Nothing more</xsl:when>
                <xsl:when test="$query/@claim = 'mine'">You have claimed nothing</xsl:when>
                <xsl:otherwise>Nothing to do</xsl:otherwise>
              </xsl:choose>
            </xsl:with-param>
            <xsl:with-param name="text">Work that comes to you appears here. You can also <a href="/workflows">start a workflow</a>.</xsl:with-param>
          </xsl:call-template>
        </xsl:otherwise>
      </xsl:choose>
    </div>
  </xsl:template>

  <xsl:template match="worklist" mode="columns">
    <tr>
      <th scope="col">Subject</th>
      <th scope="col">Workflow</th>
      <th scope="col">
        <xsl:if test="$sort = 'priority'"><xsl:attribute name="aria-sort">descending</xsl:attribute></xsl:if>
        <a href="{$query/sort[@value = 'priority']/@href}">Priority</a>
      </th>
      <th scope="col">
        <xsl:if test="$sort = 'newest'"><xsl:attribute name="aria-sort">descending</xsl:attribute></xsl:if>
        <xsl:choose>
          <xsl:when test="$sort = 'oldest'">
            <xsl:attribute name="aria-sort">ascending</xsl:attribute>
            <a href="{$query/sort[@value = 'newest']/@href}">Opened</a>
          </xsl:when>
          <xsl:otherwise><a href="{$query/sort[@value = 'oldest']/@href}">Opened</a></xsl:otherwise>
        </xsl:choose>
      </th>
      <th scope="col">
        <xsl:if test="$sort = 'due'"><xsl:attribute name="aria-sort">ascending</xsl:attribute></xsl:if>
        <a href="{$query/sort[@value = 'due']/@href}">Due</a>
      </th>
      <th scope="col"><span class="visually-hidden">Claim</span></th>
    </tr>
  </xsl:template>

  <xsl:template match="activity">
    <xsl:variable name="title" select="string(@subject | @label[not(../@subject)])"/>
    <tr data-key="{@href}" data-state="{@urgency} {@holder}">
      <td class="primary">
        <a href="{@href}"><xsl:value-of select="$title"/></a>
        <xsl:if test="@holder"><xsl:text> </xsl:text><span class="badge info">Claimed</span></xsl:if>
        <xsl:if test="@subject"><span class="sub"><xsl:value-of select="@label"/></span></xsl:if>
      </td>
      <td data-label="Workflow">
        <xsl:value-of select="@workflow"/>
        <span class="sub reference" title="{@wfid}"><xsl:value-of select="@wfid"/></span>
      </td>
      <td data-label="Priority"><xsl:apply-templates select="@priority"/></td>
      <td data-label="Opened">
        <xsl:call-template name="time"><xsl:with-param name="at" select="@opened"/></xsl:call-template>
      </td>
      <td data-label="Due"><xsl:apply-templates select="@due"/></td>
      <td class="row-actions">
        <xsl:apply-templates select="self::*[@shared]" mode="claim">
          <xsl:with-param name="title" select="$title"/>
        </xsl:apply-templates>
      </td>
    </tr>
  </xsl:template>

  <xsl:template match="@priority[. > 0]"><span class="badge warning">High · <xsl:value-of select="."/></span></xsl:template>
  <xsl:template match="@priority"><span class="badge neutral">Low · <xsl:value-of select="translate(., '-', '−')"/></span></xsl:template>

  <xsl:template match="@due[../@urgency = 'overdue']"><span class="badge danger">Overdue</span></xsl:template>
  <xsl:template match="@due[../@urgency = 'soon']">
    <strong class="danger-text nowrap">
      <xsl:call-template name="icon"><xsl:with-param name="name" select="'clock'"/></xsl:call-template>
      <xsl:text> </xsl:text>
      <xsl:call-template name="time"><xsl:with-param name="at" select="."/></xsl:call-template>
    </strong>
  </xsl:template>
  <xsl:template match="@due">
    <xsl:call-template name="time"><xsl:with-param name="at" select="."/></xsl:call-template>
  </xsl:template>

  <xsl:template match="activity" mode="claim">
    <xsl:param name="title"/>
    <form class="inline" method="post" action="{@href}/claim">
      <xsl:if test="@holder"><xsl:attribute name="action"><xsl:value-of select="@href"/>/release</xsl:attribute></xsl:if>
      <input type="hidden" name="back" value="{/screen/@address}"/>
      <xsl:choose>
        <xsl:when test="@holder"><button class="button small" aria-label="Release {$title}">Release</button></xsl:when>
        <xsl:otherwise><button class="button small" aria-label="Claim {$title}">Claim</button></xsl:otherwise>
      </xsl:choose>
    </form>
  </xsl:template>
</xsl:stylesheet>
